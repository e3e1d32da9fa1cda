import { type IService, NOTED, serverOf } from './service';

const MOST_FEATURES = 1000;

/** Where a served model takes requests, and one of the right shape as far as that is known. */
export function protocolOf(service: IService): { path: string; sample: string } {
  const { name, annotations = {} } = service.metadata!;
  const { modelFormat, protocolVersion } = serverOf(service).server;
  const known = Number(annotations[NOTED.features]);
  const row = new Array<number>(
    Number.isInteger(known) && known > 0 && known <= MOST_FEATURES ? known : 1
  ).fill(0);
  if (protocolVersion === 'v2') {
    const input = { name: 'input-0', shape: [1, row.length], datatype: 'FP32', data: row };
    return { path: `/v2/models/${name}/infer`, sample: spaced({ inputs: [input] }) };
  }
  const instances = modelFormat?.name === 'huggingface' ? ['Some text'] : [row];
  // KServe's LightGBM server reads columns by name, from another field.
  const sample = modelFormat?.name === 'lightgbm' ? { inputs: [{ Column_0: [0] }] } : { instances };
  return { path: `/v1/models/${name}:predict`, sample: spaced(sample) };
}

function spaced(value: object): string {
  return JSON.stringify(value).replace(/[,:]/g, '$& ');
}
