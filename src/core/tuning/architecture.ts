import * as z from 'zod';

const Choices = z.array(z.array(z.int()).min(1));
const Network = z.object({
  embedding: z.record(
    z.string(),
    z.object({ opt_type: z.string(), opt_params: z.record(z.string(), z.unknown()).default({}) })
  )
});

/**
 * The layers that ENAS chose for a trial, or none. Each is the number of an operation, and then a
 * flag for each earlier layer from which it also takes input.
 */
export function layersOf({ architecture, nn_config }: Record<string, string>): string[] {
  try {
    // Katib writes both with Python's quotes.
    const read = (text: string): unknown => JSON.parse(text.replaceAll("'", '"'));
    const { embedding } = Network.parse(read(nn_config));
    return Choices.parse(read(architecture)).map(([operation, ...skips]) => {
      const { opt_type: type, opt_params: settings } = embedding[operation];
      const given = Object.entries(settings).map(([name, value]) => `${name}=${String(value)}`);
      const inputs = skips.flatMap((flag, at) => (flag ? (at ? `layer ${at}` : 'the input') : []));
      return `${type}(${given.join(', ')})${inputs.length ? `, also from ${inputs.join(', ')}` : ''}`;
    });
  } catch {
    return [];
  }
}
