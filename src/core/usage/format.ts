const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

/** In Kubernetes' binary units, so that a limit of 4Gi reads as 4 GiB. */
export function formatMemory(bytes: number, unitOf = bytes): string {
  const power = powerOf(unitOf);
  return `${formatNumber(bytes / 1024 ** power)} ${UNITS[power]}`;
}

/** Such as "1.5 / 4 GiB", or "192 MiB / 1 TiB" where one unit would hide the use. */
export function formatMemoryShare(used: number, limit: number): string {
  const unitOf = limit || used;
  const inUnit = used / 1024 ** powerOf(unitOf);
  const part = used && inUnit < 0.1 ? formatMemory(used) : formatNumber(inUnit);
  return `${part} / ${formatMemory(limit, unitOf)}`;
}

/** Cores and counts. What is more than nothing never reads as 0. */
export function formatNumber(value: number, digits = 2): string {
  const least = 10 ** -digits;
  return value > 0 && value < least / 2 ? `<${least}` : String(Number(value.toFixed(digits)));
}

function powerOf(bytes: number): number {
  return Math.max(
    0,
    UNITS.findLastIndex((_, power) => bytes >= 1024 ** power)
  );
}
