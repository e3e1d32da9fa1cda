import { expect, test } from 'vitest';
import { kubeflowStore } from './kubeflow';

test.each([
  undefined,
  'minio://mlpipeline/v2/artifacts',
  'minio://mlpipeline/private-artifacts/team/v2/artifacts'
])('the stock root %s gives one place, so an upgrade moves nothing', root => {
  expect(kubeflowStore('team', root, null)).toMatchObject({
    uri: 's3://mlpipeline/private-artifacts/team/slipway',
    endpoints: ['http://seaweedfs.kubeflow:9000', 'http://minio-service.kubeflow:9000'],
    secret: { name: 'mlpipeline-minio-artifact', accessKey: 'accesskey' }
  });
});

test("an admin's own provider is followed", () => {
  const credentials = {
    secretRef: { secretName: 'keys', accessKeyKey: 'id', secretKeyKey: 'pass' }
  };
  const providers = {
    s3: { default: { endpoint: 'ceph.example:7480', disableSSL: true, region: 'eu', credentials } }
  };
  expect(kubeflowStore('team', 's3://ml/roots/', providers)).toEqual({
    uri: 's3://ml/roots/_slipway/team',
    endpoints: ['http://ceph.example:7480'],
    region: 'eu',
    secret: { name: 'keys', accessKey: 'id', secretKey: 'pass' }
  });
});

test('a root that is not S3 gives no store', () => {
  expect(kubeflowStore('team', 'gs://bucket', 'nonsense')).toBeNull();
});
