export interface INodeSpec {
  id: string;
  /** Its extension chooses the operation, unless `op` does. */
  file?: string;
  op?: string;
  label?: string;
  after?: string[];
  properties?: object;
}

export function node({ id, file, op, label = '', after = [], properties }: INodeSpec) {
  return {
    id,
    type: 'execution_node',
    op: op ?? (file?.endsWith('.py') ? 'execute-python-node' : 'execute-notebook-node'),
    app_data: { label, component_parameters: { filename: file, ...properties }, ui_data: {} },
    inputs: [
      { id: 'inPort', links: after.map(other => ({ node_id_ref: other, port_id_ref: 'outPort' })) }
    ],
    outputs: [{ id: 'outPort' }]
  };
}

/** An Elyra pipeline. `inner` holds the nodes inside super nodes, by the id that those refer to. */
export function pipeline(
  nodes: object[],
  { version = 8, properties = {}, inner = {} as Record<string, object[]> } = {}
) {
  return {
    doc_type: 'pipeline',
    version: '3.0',
    primary_pipeline: 'primary',
    pipelines: [
      { id: 'primary', nodes, app_data: { version, properties } },
      ...Object.entries(inner).map(([id, inside]) => ({ id, nodes: inside }))
    ]
  };
}
