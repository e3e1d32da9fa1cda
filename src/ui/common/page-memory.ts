const keyOf = (page: string) => `slipway:page:${page}`;

function recallAll(page: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(sessionStorage.getItem(keyOf(page)) ?? '{}') };
  } catch {
    return {};
  }
}

/** What the page with this id had before a reload. Another version may have written it. */
export function recall(page: string, name: string): unknown {
  return recallAll(page)[name];
}

export function recallText(page: string, name: string): string | undefined {
  const kept = recall(page, name);
  return typeof kept === 'string' ? kept : undefined;
}

/** Keep these through a reload, until the page is closed. */
export function keep(page: string, values: Record<string, unknown>): void {
  try {
    sessionStorage.setItem(keyOf(page), JSON.stringify({ ...recallAll(page), ...values }));
  } catch {
    // The browser's storage is full or off, and the page works without it.
  }
}

export function forget(page: string): void {
  try {
    sessionStorage.removeItem(keyOf(page));
  } catch {
    // Then nothing was kept.
  }
}
