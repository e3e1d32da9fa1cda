import type { Item, ItemFilter } from '../../contract/artifacts';
import type { Client } from '../client/client';

const PAGE = 50;

/**
 * Reads a list from its start, page after page until it is as long as wanted. Each answer with
 * `more` asks for the next, so that a long search shows what it has found so far.
 */
export function pagedItems(client: Client, filter: ItemFilter) {
  let wanted = PAGE;
  let shown: Item[] = [];
  let pass: { items: Map<string, Item>; cursor: string } | null = null;
  async function read() {
    const { items = new Map<string, Item>(), cursor } = pass ?? {};
    pass = null;
    const limit = Math.min(1000, Math.max(1, wanted - items.size));
    const {
      next,
      problems,
      items: page
    } = await client.call('artifacts', { ...filter, cursor, limit });
    page.forEach(item => items.set(item.id, items.get(item.id) ?? item));
    pass = next && items.size < wanted ? { items, cursor: next } : null;
    shown = pass && items.size < shown.length ? shown : [...items.values()];
    return { items: shown, problems, more: pass !== null, hasOlder: next !== null };
  }
  return { read, lengthen: () => void (wanted += PAGE) };
}
