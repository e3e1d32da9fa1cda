import * as z from 'zod';

const Names = z.array(z.string());
const requirements = (...operators: string[]) =>
  z
    .array(
      z.strictObject({
        key: z.string().min(1),
        operator: z.enum(operators),
        values: Names.nullish()
      })
    )
    .nullish();
const SET_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];
const Weight = z.int().min(1).max(100);

const NodeTerm = z.strictObject({
  matchExpressions: requirements(...SET_OPERATORS, 'Gt', 'Lt'),
  matchFields: requirements('In', 'NotIn')
});
const Selector = z.strictObject({
  matchLabels: z.record(z.string(), z.string()).nullish(),
  matchExpressions: requirements(...SET_OPERATORS)
});
const PodTerm = z.strictObject({
  topologyKey: z.string().min(1),
  labelSelector: Selector.nullish(),
  namespaceSelector: Selector.nullish(),
  namespaces: Names.nullish(),
  matchLabelKeys: Names.nullish(),
  mismatchLabelKeys: Names.nullish()
});
const rules = (required: z.ZodType, preferred: z.ZodRawShape) =>
  z
    .strictObject({
      requiredDuringSchedulingIgnoredDuringExecution: required.nullish(),
      preferredDuringSchedulingIgnoredDuringExecution: z
        .array(z.strictObject({ weight: Weight, ...preferred }))
        .nullish()
    })
    .nullish();
const PodRules = rules(z.array(PodTerm), { podAffinityTerm: PodTerm });

const Affinity = z.strictObject({
  nodeAffinity: rules(z.strictObject({ nodeSelectorTerms: z.array(NodeTerm).min(1) }), {
    preference: NodeTerm
  }),
  podAffinity: PodRules,
  podAntiAffinity: PodRules
});

export function affinityProblem(affinity: object): string | undefined {
  const issue = Affinity.safeParse(affinity).error?.issues[0];
  return (
    issue &&
    `The affinity is not valid (${['affinity', ...issue.path].join('.')}: ${issue.message}); write it as in a pod's spec.`
  );
}
