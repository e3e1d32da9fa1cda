/** An Elyra pipeline in which every node follows the first. */
export function elyraPipeline(nodes: { file: string; op: string }[]) {
  const pipeline_parameters = [
    { name: 'GREETING', default_value: { type: 'String', value: 'hi' } }
  ];
  return {
    doc_type: 'pipeline',
    version: '3.0',
    primary_pipeline: 'main',
    pipelines: [
      {
        id: 'main',
        app_data: { version: 8, properties: { pipeline_parameters } },
        nodes: nodes.map(({ file, op }, at) => ({
          id: `n${at}`,
          type: 'execution_node',
          op: `execute-${op}-node`,
          app_data: {
            component_parameters: {
              filename: file,
              runtime_image: 'python:3.12',
              outputs: at ? [] : ['word.txt'],
              pipeline_parameters: ['GREETING']
            }
          },
          inputs: [
            { id: 'inPort', links: at ? [{ node_id_ref: 'n0', port_id_ref: 'outPort' }] : [] }
          ]
        }))
      }
    ]
  };
}
