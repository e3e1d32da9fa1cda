import * as z from 'zod';

export const StepData = z.object({});
export type StepData = z.infer<typeof StepData>;

export const DataPreview = z.object({});
export type DataPreview = z.infer<typeof DataPreview>;
