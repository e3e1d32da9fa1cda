import * as z from 'zod';
import { OneItem } from './artifacts';
import { Managed, managedList, Named } from './managed';
import { Deployment, ModelFormat, ServingCompute } from './notebook';
import { Count, Nothing, operation } from './operation';
import { LONGEST_PERIOD_SECONDS, SHORTEST_PERIOD_SECONDS } from './history';
import { Figures, Missing, Window } from './usage';

export const ServedModel = Managed.extend({
  /** As KServe spells it. Null for a container of the user's own. */
  format: z.string().nullable(),
  runtime: z.string().nullable(),
  storageUri: z.string().nullable(),
  /** From outside the cluster, and from inside. */
  url: z.string().nullable(),
  internalUrl: z.string().nullable(),
  /** Where it takes requests, after either URL. */
  path: z.string(),
  /** A request to begin from. */
  sample: z.string(),
  compute: ServingCompute,
  minReplicas: z.int(),
  maxReplicas: z.int().nullable(),
  readyReplicas: z.int(),
  /** The artifact that it serves. Null where Slipway did not deploy it. */
  artifact: z.object({ id: z.string(), name: z.string() }).nullable()
});
export type ServedModel = z.infer<typeof ServedModel>;

/** How an artifact could be served. */
const ModelOffer = z.object({
  /** The likeliest first. */
  formats: z.array(ModelFormat),
  /** Why none is likely, with the fix. */
  problem: z.string().nullable(),
  /** The versions that it was made with, of the libraries that load it. */
  libraries: z.record(z.string(), z.string())
});

/** What is left out stays as it is. */
const ModelChange = Named.extend({
  compute: ServingCompute.optional(),
  minReplicas: z.int().optional(),
  maxReplicas: z.int().optional(),
  /** Only check it. */
  dryRun: z.boolean().default(false)
});

const Notes = z.object({ notes: z.array(z.string()) });

/** Of a change that is not refused. `unchecked` is what this account cannot look at. */
export const ModelClearance = Notes.extend({ unchecked: z.array(z.string()) });
export type ModelClearance = z.infer<typeof ModelClearance>;

export const ModelAnswer = z.object({
  status: z.int(),
  body: z.string(),
  isCut: z.boolean(),
  milliseconds: z.number()
});
export type ModelAnswer = z.infer<typeof ModelAnswer>;

export const Traffic = z.object({
  window: Window,
  /** Whose figures they are. Null where there are none. */
  source: z.enum(['istio', 'knative', 'runtime']).nullable(),
  missing: Missing.nullable(),
  /** In a second. */
  requests: Figures,
  errors: Figures,
  /** The median and the 95th percentile of latency, in milliseconds. */
  median: Figures,
  slow: Figures
});
export type Traffic = z.infer<typeof Traffic>;

export const servingOperations = {
  models: operation('GET', 'models', Nothing, managedList(ServedModel)),
  modelOffer: operation('GET', 'artifacts/:id/formats', OneItem, ModelOffer),
  /** With `replace`, one of that name gets the new model and settings in place. */
  deploy: operation(
    'POST',
    'models',
    Deployment.extend({
      artifact: OneItem.shape.id,
      replace: z.boolean().default(false),
      dryRun: z.boolean().default(false)
    }),
    ModelClearance
  ),
  updateModel: operation('POST', 'models/:name/update', ModelChange, ModelClearance),
  startModel: operation('POST', 'models/:name/start', Named, Nothing),
  deleteModel: operation('DELETE', 'models/:name', Named, Notes),
  /** What its runtime said as it loaded the model. */
  modelWarnings: operation('GET', 'models/:name/warnings', Named, Notes),
  /** `body` is JSON text. It goes to one of the model's own pods. */
  predict: operation(
    'POST',
    'models/:name/predict',
    Named.extend({ body: z.string() }),
    ModelAnswer
  ),
  modelTraffic: operation(
    'GET',
    'models/:name/traffic',
    Named.extend({
      seconds: Count.min(SHORTEST_PERIOD_SECONDS).max(LONGEST_PERIOD_SECONDS).default(3600)
    }),
    Traffic
  )
};
