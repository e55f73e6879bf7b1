/** The types that are written as text. Each value has one canonical spelling, so equal meaning is equal text. */
import { parseAddress, parseCidr, parseRange } from './address.js';
import { formatDuration, parseDuration } from './duration.js';
import { formatMac, parseMac } from './mac.js';
import { remembering } from './remembering.js';

interface TextType {
  canonical: (text: string) => string | undefined;
  noun: string;
  example: string;
}

export const TEXT_TYPES = {
  ip: { canonical: (text) => parseAddress(text)?.text, noun: 'an IP address', example: '192.0.2.1 or 2001:db8::1' },
  cidr: { canonical: (text) => parseCidr(text)?.text, noun: 'a CIDR', example: '10.128.0.0/14 or fd01::/48' },
  iprange: {
    canonical: (text) => parseRange(text)?.text,
    noun: 'a CIDR or a range of addresses',
    example: '192.0.2.0/24, or 192.0.2.10-192.0.2.20 with the lower address first',
  },
  mac: {
    canonical: remembering((text) => formatMac(parseMac(text) ?? -1)),
    noun: 'a MAC address',
    example: '02:00:00:00:00:01',
  },
  duration: {
    canonical: remembering((text) => {
      const nanoseconds = parseDuration(text);
      return nanoseconds === undefined ? undefined : formatDuration(nanoseconds);
    }),
    noun: 'a duration',
    example: '30s or 1h30m; the units are h, m, s, ms, us and ns',
  },
} satisfies Record<string, TextType>;

export type TextKind = keyof typeof TEXT_TYPES;

export const isTextKind = (kind: string): kind is TextKind => Object.hasOwn(TEXT_TYPES, kind);

/** The spellings that Go's programs take. */
export const BOOLEANS: ReadonlyMap<string, boolean> = new Map([
  ...['1', 't', 'T', 'true', 'TRUE', 'True'].map((text) => [text, true] as const),
  ...['0', 'f', 'F', 'false', 'FALSE', 'False'].map((text) => [text, false] as const),
]);
