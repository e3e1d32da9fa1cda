import path from 'node:path';
import type { artifactOperations } from '../../contract/artifacts';
import { SlipwayError } from '../../contract/errors';
import type { TargetName } from '../../contract/runs';
import { NEIGHBOURS, WHOLE } from '../../core/lineage/walk';
import { clean } from '../cleaning/clean';
import { survey } from '../cleaning/survey';
import { isInside, portableRelative } from '../io/paths';
import { RecordedRun } from '../lineage/recorded-run';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import { contentOf, previewArtifact } from './content';
import { listItems } from './list';
import { pin, unpin } from './pins';
import { Savings } from './savings';

const MOST_FILES = 1000;

export function artifactHandlers(session: Session): HandlersOf<typeof artifactOperations> {
  const { root } = session;
  const library = () => session.library();
  const savings = new Savings(root);
  const cleaning = new Set<TargetName>();

  return {
    artifacts: ({ notebook, ...wanted }) =>
      listItems(library(), { ...wanted, notebook: notebook && path.resolve(root, notebook) }),
    async artifact({ id }) {
      const opened = library();
      const [{ item }] = await Promise.all([opened.find(id), opened.pins()]);
      return (await opened.withPins([item]))[0];
    },
    async artifactFiles({ id }) {
      const files = await (await contentOf(await library().find(id))).files();
      return {
        files: files.slice(0, MOST_FILES).map(({ name, size }) => ({ name, size })),
        unlisted: Math.max(0, files.length - MOST_FILES)
      };
    },
    preview: async ({ id, file }) => previewArtifact(await library().find(id), file),
    async origin({ id }) {
      const origin = await (await library().find(id)).origin();
      const source = origin?.execution.run?.source;
      const under = source && isInside(root, source) ? portableRelative(root, source) : null;
      return { origin: origin && { ...origin, path: under } };
    },
    lineage: ({ id, expand }) =>
      library().lineage(id, expand ? { ...NEIGHBOURS, directions: [expand] } : WHOLE),
    pin: ({ id }) => pin(library(), id).then(() => ({})),
    unpin: ({ id }) => unpin(library(), id).then(() => ({})),
    saveArtifact: async ({ id, file, folder, requestId }) =>
      savings.begin(requestId, await library().find(id), folder, file),
    saving: async ({ requestId }) => savings.progress(requestId),
    stopSaving: ({ requestId }) => savings.stop(requestId).then(() => ({})),
    async runCode({ id }) {
      const stored = await session.run(id);
      const run = new RecordedRun(stored, await stored.stepsApart());
      const [cells, files] = await Promise.all([run.cells(), run.bundled()]);
      return {
        cells,
        files: Object.fromEntries([...files].map(([name, { sha256 }]) => [name, sha256]))
      };
    },
    space: async ({ target, days }) =>
      (await survey(await session.resolve(target), library(), days)).space,
    async clean({ target: name, days }) {
      const target = await session.resolve(name);
      if (cleaning.has(name)) {
        throw new SlipwayError('conflict', 'That store is being cleaned already; wait for it.');
      }
      cleaning.add(name);
      return clean(target, library, days, id => session.changed(target, id)).finally(() =>
        cleaning.delete(name)
      );
    }
  };
}
