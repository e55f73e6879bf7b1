/** 48-bit MAC addresses, which fit a plain number. */

const SPELLINGS = /^(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}|[\da-f]{4}\.[\da-f]{4}\.[\da-f]{4})$/i;

export function parseMac(text: string): number | undefined {
  return SPELLINGS.test(text) ? parseInt(text.replace(/[:.-]/g, ''), 16) : undefined;
}

export function formatMac(value: number): string | undefined {
  if (!Number.isInteger(value) || value < 0 || value >= 2 ** 48) return undefined;
  return value.toString(16).padStart(12, '0').match(/../g)!.join(':');
}
