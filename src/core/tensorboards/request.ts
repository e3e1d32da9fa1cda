import type { BoardRequest } from '../../contract/tensorboards';
import { onlySet } from '../fields';
import { isObjectName } from '../kubernetes/names';
import { nameProblem } from '../managed/names';

/** Its Service's port is named `http-` and the name, in at most 63 characters. */
export const LONGEST_NAME = 58;

export type BoardProblems = Partial<Record<keyof BoardRequest, string>>;

/** What is wrong with each field, so that the form and the gateway refuse alike. */
export function boardProblems(request: BoardRequest): BoardProblems {
  const { name, source, claim, path, uri, keys, secret, endpoint, region } = request;
  const ofVolume = {
    claim: !isObjectName(claim) && 'Volume is not chosen; choose the one with the event files.',
    path:
      path.split('/').includes('..') &&
      `Folder "${path}" leaves the volume; write it from the volume's top, like runs/first.`
  };
  const ofServer = {
    secret:
      keys === 'secret' &&
      !isObjectName(secret) &&
      'Secret is not chosen; choose the one with the keys.',
    endpoint:
      endpoint &&
      !/^https?:\/\/[^\s/@]+(\/\S*)?$/.test(endpoint) &&
      `S3 endpoint "${endpoint}" is not an address; write it like https://s3.example.com:9000.`,
    region: !/^[\w-]*$/.test(region) && `Region "${region}" is not a name; write it like us-east-1.`
  };
  const ofS3 = {
    uri:
      !/^s3:\/\/[\w.-]+(\/|$)/.test(uri) &&
      `Location "${uri}" is not on S3; write it like s3://bucket/runs.`,
    ...(keys !== 'store' && ofServer)
  };
  const problems = {
    name: nameProblem(name, LONGEST_NAME),
    ...(source === 's3' ? ofS3 : ofVolume)
  };
  return onlySet(problems);
}

export function onVolume(claim: string, path: string): string {
  const parts = path.split('/').filter(part => part && part !== '.');
  return `pvc://${claim}/${parts.join('/')}`;
}
