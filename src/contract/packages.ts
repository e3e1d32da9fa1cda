import * as z from 'zod';

export const StepPackages = z.object({});
export type StepPackages = z.infer<typeof StepPackages>;

export const PackagesPreview = z.object({});
export type PackagesPreview = z.infer<typeof PackagesPreview>;
