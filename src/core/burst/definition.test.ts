import { expect, test } from 'vitest';
import { TargetSecret } from './definition';

const BODY = 'A'.repeat(100);
const PEM = `-----BEGIN CERTIFICATE-----\n${BODY.slice(0, 64)}\n${BODY.slice(64)}\n-----END CERTIFICATE-----\n`;
const VALUES = {
  'remote-host': 'https://api.far.example:6443',
  'remote-token': 'to.ken',
  'minio-url': 'https://s3.example',
  'minio-accesskey': 'access',
  'minio-secretkey': 'hush'
};

function read(overrides: Record<string, string | undefined>) {
  const secret = new TargetSecret('gpus', { ...VALUES, ...overrides });
  return { ...secret.login('team'), store: secret.exchange(), ...secret.options() };
}

test('what a Secret leaves out has the defaults of the older component', () => {
  expect(read({})).toMatchObject({
    namespace: 'team',
    insecure: false,
    accessMode: 'ReadWriteMany',
    store: { uri: 's3://mlpipeline/jobs/slipway', remoteEndpoint: 'https://s3.example' }
  });
  expect(read({ 'minio-url': undefined, 'minio-remote-url': 's3.example' }).store).toMatchObject({
    endpoint: 'http://minio-service.kubeflow:9000',
    remoteEndpoint: 'https://s3.example'
  });
});

test.each([
  ['remote-host', '\ufeff api.far.example:6443/ \r\n', { server: 'https://api.far.example:6443' }],
  ['remote-token', 'Bearer to.\n  ken\n', { token: 'to.ken' }],
  ['remote-insecure', 'True\n', { insecure: true }],
  ['remote-ca', PEM.replaceAll('\n', '\r\n    '), { ca: PEM }],
  ['remote-ca', PEM.replaceAll('\n', ' '), { ca: PEM }],
  ['remote-ca', PEM.replaceAll('\n', '\\n'), { ca: PEM }],
  ['remote-ca', btoa(PEM), { ca: PEM }],
  ['minio-job-folder', '/a b/c/\n', { store: { uri: 's3://mlpipeline/a b/c/slipway' } }],
  ['keep-inputs-days', '0', { keepInputsMs: 0 }],
  ['remote-user', '0', { user: 0 }]
])('%s as people save it: %j', (key, value, expected) => {
  expect(read({ [key]: value })).toMatchObject(expected);
});

test.each([
  ...Object.keys(VALUES).flatMap(key => [
    [key, undefined],
    [key, ' \n']
  ]),
  ['remote-host', 'https://user:hush@far.example'],
  ['remote-host', 'ftp://far.example'],
  ['remote-token', 'hush’'],
  ['remote-namespace', 'Team/A'],
  ['remote-ca', 'hush'],
  ['remote-insecure', 'maybe'],
  ['remote-user', 'jovyan'],
  ['access-mode', 'shared'],
  ['minio-url', 'http://localhost:9000'],
  ['minio-bucket', 'a/b'],
  ['minio-job-folder', 'jobs/*'],
  ['minio-job-folder', 'jobs/../other'],
  ['keep-inputs-days', '-1']
])('a wrong %s (%j) is refused by name, and no credential is quoted', (key, value) => {
  const refused = () => read({ [key!]: value });
  expect(refused).toThrow(new RegExp(`Secret "gpus".*"${key}"`));
  expect(refused).not.toThrow(/hush/);
});
