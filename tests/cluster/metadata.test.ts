import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ItemFilter } from '../../src/contract/artifacts';
import { WHOLE } from '../../src/core/lineage/walk';
import { objectAt } from '../../src/core/pipelines/metadata';
import { previewArtifact } from '../../src/gateway/artifacts/content';
import { listItems } from '../../src/gateway/artifacts/list';
import { Savings } from '../../src/gateway/artifacts/savings';
import { foreignContent } from '../../src/gateway/lineage/foreign-content';
import { Library } from '../../src/gateway/lineage/library';
import { type IVisibleRuns, MetadataSource } from '../../src/gateway/lineage/metadata-source';
import { openLibrary } from '../../src/gateway/lineage/open';
import { RecordedStore } from '../../src/gateway/lineage/recorded-store';
import { type Channel, grpcChannel } from '../../src/gateway/metadata/channel';
import { MetadataStore } from '../../src/gateway/metadata/store';
import type { S3Store } from '../../src/gateway/stores/s3';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { Profile, S3 } from '../support/cluster';
import { hostOf } from '../support/host';
import { freePort } from '../support/jupyter';
import { letThrough, readLineageRecording } from '../support/lineage-recording';
import { Scenes } from '../support/lineage-scenes';
import { MetadataServer } from '../support/metadata';
import { Relay } from '../support/relay';

const profile = await Profile.create();
const project = profile.project({});
const target = new ClusterTarget(hostOf(project), {});
const store = (await target.store()) as S3Store;
/** Anyone who runs a pipeline can name a server in its records. This one counts who comes. */
const lure = await Relay.before(S3.AWS_ENDPOINT_URL);
const { objects, ...recorded } = readLineageRecording();
const { scene, runs, metadata, namespaces }: typeof recorded = JSON.parse(
  JSON.stringify(recorded)
    .replaceAll(recorded.namespaces.own, profile.name)
    .replaceAll(/seaweedfs\.kubeflow[\w.]*:9000/g, new URL(lure.url).host)
);
const own = runs.filter(({ id }) => id !== scene.other);
const calls = new Set<string>();
let server: MetadataServer;

function libraryOf(visible: IVisibleRuns, address = server.address): Library {
  const direct = grpcChannel(`http://${address}`);
  const channel: Channel = (method, request) => (calls.add(method), direct(method, request));
  const access = {
    metadata: new MetadataStore(channel, cause => `ML Metadata cannot be read (${cause}).`),
    visible,
    content: (artifact: Parameters<typeof foreignContent>[0]) =>
      foreignContent(artifact, target.objectServers)
  };
  const records = new RecordedStore(target);
  return new Library([records], [new MetadataSource(async () => access, records)]);
}
const scenes = new Scenes(scene, () => libraryOf(letThrough(own, namespaces.own)));

async function hiddenIds(): Promise<string[]> {
  const theirs = libraryOf(
    letThrough(
      runs.filter(run => !own.includes(run)),
      namespaces.other
    )
  );
  return [...(await theirs.itemsOfRun(scene.other))].map(({ id }) => id);
}

beforeAll(async () => {
  for (const [key, text] of Object.entries(objects)) {
    const isRun = key.endsWith('/run.json');
    await store.write(
      key,
      Buffer.from(isRun ? text.replace(recorded.namespaces.own, profile.name) : text)
    );
  }
  server = await MetadataServer.holding(metadata);
});
afterAll(() => {
  server.stop();
  lure.close();
  profile.remove();
});

test('artifacts and executions are listed, each once', () => scenes.expectLists());

test('lineage goes through both sources, the cache and an importer', () => scenes.expectLineage());

test.each([
  ['both Pipelines and its record say so', () => letThrough(own, namespaces.own)],
  ['only Pipelines says so', () => letThrough(own, null)],
  ['only its record says so', () => letThrough(runs, namespaces.own)]
])("another namespace's run never shows, where %s", async (_, visible) => {
  await new Scenes(scene, () => libraryOf(visible())).expectTenancy(await hiddenIds());
});

test('pages that span both sources give each artifact once', async () => {
  const found = new Set<string>();
  for (let cursor: string | null = ''; cursor !== null;) {
    const page = await listItems(scenes.open(), { ...ItemFilter.parse({}), limit: 2, cursor });
    page.items.forEach(({ id }) => found.add(id));
    cursor = page.next;
  }
  expect([...found]).toEqual((await scenes.listed({})).map(({ id }) => id));
  expect(found.size).toBeGreaterThan(8);
});

test('an object is read from the configured server, whatever its record says', async () => {
  const [data, report] = await Promise.all(
    ['data', 'report'].map(name => scenes.item('make', name))
  );
  const open = (id: string) => scenes.open().find(id);
  await expect(previewArtifact(await open(data.id))).rejects.toThrow(
    `${data.uri} is not on ${S3.AWS_ENDPOINT_URL}`
  );
  const put = (uri: string, text: string) =>
    store.bucketNamed(objectAt(uri)!.bucket).write(objectAt(uri)!.key, Buffer.from(text));
  await Promise.all([put(data.uri!, 'x;y\n1,5;3\n'), put(`${report.uri}/more/notes.txt`, 'fine')]);
  expect(await previewArtifact(await open(data.id))).toMatchObject({
    table: { rows: [['1,5', '3']] }
  });

  const [savings, request] = [new Savings(project.folder), randomUUID()];
  await savings.begin(request, await open(report.id), '');
  await expect.poll(() => savings.progress(request).path).toBe('report');
  expect(project.read('report/more/notes.txt')).toBe('fine');

  const lured = {
    id: '1',
    name: '',
    type: 'system.Dataset',
    created: 0,
    updated: 0,
    properties: {}
  };
  const filesAt = (uri: string) => foreignContent({ ...lured, uri }, target.objectServers).files();
  expect(await filesAt(`${data.uri}?endpoint=${lure.url}&disableSSL=true`)).toMatchObject([
    { size: 10 }
  ]);
  for (const uri of [`${lure.url}/mlpipeline/x`, 'file:///etc/passwd', 's3://runs/a/../../b']) {
    await expect(filesAt(uri)).rejects.toThrow('is no object on S3');
  }
  expect([JSON.stringify(metadata).includes(new URL(lure.url).host), lure.connections]).toEqual([
    true,
    0
  ]);
});

test('a cycle in the records marks its own nodes, and the rest is whole', async () => {
  const { events, ...rest } = metadata as {
    events: {
      type: string;
      executionId: string;
      artifactId: string;
      path: { steps: { key: string }[] };
    }[];
  };
  const [scores, model] = ['scores', 'model'].map(port =>
    events.find(({ type, path }) => type === 'OUTPUT' && path.steps[0].key === port)!
  );
  const data = events.find(({ type, path }) => type === 'OUTPUT' && path.steps[0].key === 'data')!;
  const looped = await MetadataServer.holding({
    ...rest,
    events: [...events, { ...data, type: 'INPUT', artifactId: model.artifactId }]
  });
  onTestFinished(() => looped.stop());
  const library = libraryOf(letThrough(own, namespaces.own), looped.address);
  const { id } = [...(await library.itemsOfRun(scene.make))].find(
    ({ name }) => name === scores.path.steps[0].key
  )!;
  const { nodes } = await library.lineage(id, WHOLE);
  expect(Object.fromEntries(nodes.map(({ name, problem }) => [name, problem !== null]))).toEqual({
    ...{ scores: false, score: false },
    ...{ model: true, fit: true, data: true, source: true }
  });
});

test("without ML Metadata, Slipway's own records are still there", async () => {
  const wanted = { ...ItemFilter.parse({}), limit: 50 };
  const absent = await listItems(openLibrary([target]), wanted);
  const away = await listItems(
    libraryOf(letThrough(own, null), `127.0.0.1:${await freePort()}`),
    wanted
  );
  expect([absent.problems, absent.items[0].name]).toEqual([[], 'model']);
  expect([away.problems, away.items]).toEqual([
    [{ code: 'unreachable', message: expect.stringContaining('ML Metadata') }],
    absent.items
  ]);
});

test('it was only read from', () => {
  expect(calls.size).toBeGreaterThan(5);
  expect([...calls].filter(method => !method.includes('MetadataStoreService/Get'))).toEqual([]);
});
