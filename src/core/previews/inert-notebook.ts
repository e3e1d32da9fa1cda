import * as z from 'zod';

const MOST_CELLS = 300;
const MOST_OUTPUTS = 50;
const LONGEST_TEXT = 100_000;

const Text = z.union([z.string(), z.array(z.string()).transform(lines => lines.join(''))]);
const Bundle = z.record(z.string(), z.unknown());
const Count = z.int().nullable().catch(null);

const cut = (text: string) =>
  text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}\n…` : text;

/** Other types, such as Vega's, have renderers that fetch or run what the output says. */
const INERT = /^(text\/(plain|html|markdown|latex)|image\/(png|jpeg|gif|webp|svg\+xml))$/;

function inertBundle(bundle: Record<string, unknown>): Record<string, string> {
  const { 'image/svg+xml': svg, ...kept } = Object.fromEntries<string>(
    Object.entries(bundle).flatMap(([type, value]) => {
      const text = INERT.test(type) ? Text.safeParse(value).data : undefined;
      return text === undefined ? [] : [[type, type === 'text/plain' ? cut(text) : text]];
    })
  );
  // JupyterLab shows no SVG that it does not trust. In an `img` one can do no harm.
  const url = svg && `data:image/svg+xml,${encodeURIComponent(svg.replace(/\p{Cs}/gu, ''))}`;
  return url && !kept['text/html'] ? { ...kept, 'text/html': `<img src="${url}">` } : kept;
}

const Rich = z.object({ data: Bundle.transform(inertBundle), metadata: z.object({}).catch({}) });
const Output = z.discriminatedUnion('output_type', [
  z.object({
    output_type: z.literal('stream'),
    name: z.enum(['stdout', 'stderr']),
    text: Text.transform(cut)
  }),
  Rich.extend({ output_type: z.literal('display_data') }),
  Rich.extend({ output_type: z.literal('execute_result'), execution_count: Count }),
  z.object({
    output_type: z.literal('error'),
    ename: z.string(),
    evalue: z.string(),
    traceback: z.array(z.string())
  })
]);

const Cell = z.object({
  cell_type: z.enum(['code', 'markdown', 'raw']),
  source: Text,
  execution_count: Count,
  outputs: z.array(z.unknown()).catch([]),
  attachments: z.record(z.string(), Bundle.transform(inertBundle)).catch({})
});

const Notebook = z.object({
  nbformat: z.literal(4),
  cells: z.array(z.unknown()),
  metadata: z
    .object({ language_info: z.object({ name: z.string() }) })
    .catch({ language_info: { name: 'python' } })
});

/** A notebook with nothing but its text and pictures, and no claim to trust. Null if it is none. */
export function inertNotebook(json: unknown): { text: string; notes: string[] } | null {
  const notebook = Notebook.safeParse(json).data;
  if (!notebook) {
    return null;
  }
  const notes = new Set<string>();
  const valid = <Item>(schema: z.ZodType<Item>, items: unknown[], most: number, what: string) => {
    const kept = items.slice(0, most).flatMap(item => schema.safeParse(item).data ?? []);
    if (kept.length < Math.min(items.length, most)) {
      notes.add(`Some ${what} are damaged, and are left out.`);
    }
    if (items.length > most) {
      notes.add(`Only the first ${most} ${what} are shown.`);
    }
    return kept;
  };
  const cells = valid(Cell, notebook.cells, MOST_CELLS, 'cells').map((cell, at) => ({
    id: `cell-${at}`,
    cell_type: cell.cell_type,
    source: cell.source,
    metadata: { editable: false },
    ...(cell.cell_type === 'code'
      ? {
          execution_count: cell.execution_count,
          outputs: valid(Output, cell.outputs, MOST_OUTPUTS, 'outputs of a cell')
        }
      : { attachments: cell.attachments })
  }));
  return { text: JSON.stringify({ ...notebook, nbformat_minor: 5, cells }), notes: [...notes] };
}
