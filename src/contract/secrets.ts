import * as z from 'zod';

export const StepSecrets = z.object({});
export type StepSecrets = z.infer<typeof StepSecrets>;

export const SecretsPreview = z.object({});
export type SecretsPreview = z.infer<typeof SecretsPreview>;
