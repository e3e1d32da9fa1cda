import { formatBytes } from '../../core/format';
import type { PreviewDraft } from '../../core/previews/draft';
import { formatByName, partsOfName } from '../../core/previews/formats';
import { jsonLinesTable } from '../../core/previews/json-lines';
import { beginsAsJson } from '../../core/previews/json-text';
import { type IContent, KIB, MIB } from './content';
import { decode, type IText } from './decode';
import { delimitedTable } from './delimited';
import { imagePreview } from './image';
import { CUT_NOTE, jsonPreview, LONGEST_TEXT } from './json';
import type { IPreviewSubject } from './subject';

/** Of HTML and JSON, which mean little unless all is there. */
const LARGEST_DOCUMENT = 12_000_000;
const LONGEST_MARKDOWN = 200_000;
const USUAL_READ = 512 * KIB;
const FEW_LINES = 50;

const PROLOGUE = /^(?:\s|<\?[^>]*>|<!--[^]*?-->|<!doctype svg[^>]*>)/i;

function markupOf(text: string): 'html' | 'svg' | null {
  let rest = text.slice(0, 4000);
  while (PROLOGUE.test(rest)) {
    rest = rest.replace(PROLOGUE, '');
  }
  if (/^<svg[\s>]/.test(rest)) {
    return 'svg';
  }
  return /^<(!doctype html|html|head|body|div|table|h1|p|style|script)[\s>]/i.test(rest)
    ? 'html'
    : null;
}

/** Chooses how a text is shown: by its name or type if that says, and else by how it begins. */
class TextFile {
  private readonly extension: string;

  constructor(
    private readonly subject: IPreviewSubject,
    private readonly content: IContent,
    /** As much as has been read. */
    public start: IText
  ) {
    this.extension = partsOfName(subject.name).extension;
  }

  async preview(): Promise<PreviewDraft> {
    const { extension, subject, start } = this;
    const named = formatByName(subject.name);
    const isOpen = named === null || extension === 'txt';
    const markup = isOpen ? markupOf(start.text) : null;
    if (subject.pipelinesType === 'system.Markdown' || ['md', 'markdown'].includes(extension)) {
      return this.plain('markdown', LONGEST_MARKDOWN);
    }
    if (extension === 'svg' || markup === 'svg') {
      return { ...(await imagePreview(this.content, 'image/svg+xml')), format: 'text' };
    }
    if (subject.pipelinesType === 'system.HTML' || /^html?$/.test(extension) || markup) {
      return this.html();
    }
    const isJson = named === 'json' || named === 'jsonl';
    const json =
      isJson || (isOpen && beginsAsJson(start.text)) ? await this.json(named === 'jsonl') : null;
    if (json) {
      return json;
    }
    const table = named === 'delimited' || isOpen ? await this.table(named === 'delimited') : null;
    const plain = table ?? (await this.plain('text', LONGEST_TEXT));
    return isJson
      ? { ...plain, notes: ['It is not valid JSON, so it is shown as text.', ...plain.notes!] }
      : plain;
  }

  private async read(length: number): Promise<IText> {
    if (!this.start.isWhole) {
      this.start = decode(await this.content.start(length)) ?? this.start;
    }
    return this.start;
  }

  /** All of it where that is allowed, and otherwise its start. */
  private readDocument(): Promise<IText> {
    return this.read((this.content.size ?? 0) > LARGEST_DOCUMENT ? USUAL_READ : LARGEST_DOCUMENT);
  }

  private async readLines(): Promise<IText> {
    const start = await this.read(USUAL_READ);
    return start.text.split(/\r\n?|\n/, FEW_LINES).length < FEW_LINES ? this.read(4 * MIB) : start;
  }

  private async plain(kind: 'text' | 'markdown', longest: number): Promise<PreviewDraft> {
    const { text, isWhole } = await this.read(longest);
    const notes = isWhole && text.length <= longest ? [] : [CUT_NOTE];
    return { kind, format: 'text', text: text.slice(0, longest), notes };
  }

  private async html(): Promise<PreviewDraft> {
    const { text, isWhole } = await this.readDocument();
    const reason = `A page over ${formatBytes(LARGEST_DOCUMENT)} has no preview; save it to see it.`;
    return isWhole
      ? { kind: 'html', format: 'text', text }
      : { kind: 'none', format: 'text', reason };
  }

  private async json(isLines: boolean): Promise<PreviewDraft | null> {
    if (isLines ? !/^\s*\[/.test(this.start.text) : /^\s*\{/.test(this.start.text)) {
      const { text, isWhole } = await this.readLines();
      const isSeveral = isLines || /[\r\n]/.test(text.trim());
      const lines = isSeveral ? jsonLinesTable(text, isWhole, isLines) : null;
      if (lines) {
        return { kind: 'table', format: 'jsonl', dialect: null, ...lines };
      }
    }
    const { name, pipelinesType } = this.subject;
    return jsonPreview(await this.readDocument(), /metric|score/i.test(`${name} ${pipelinesType}`));
  }

  private async table(isNamed: boolean): Promise<PreviewDraft | null> {
    const { text, isWhole } = await this.readLines();
    const found = delimitedTable(text, isWhole, /^t(sv|ab)$/.test(this.extension) ? '\t' : ',');
    if (!found) {
      return null;
    }
    const { isEvident, ...parts } = found;
    const isDataset =
      this.subject.pipelinesType === 'system.Dataset' && parts.table.columnCount > 1;
    return isNamed || isEvident || isDataset
      ? { kind: 'table', format: 'delimited', ...parts }
      : null;
  }
}

export async function textualPreview(
  subject: IPreviewSubject,
  content: IContent,
  start: IText
): Promise<PreviewDraft> {
  const file = new TextFile(subject, content, start);
  return { ...(await file.preview()), encoding: file.start.encoding };
}
