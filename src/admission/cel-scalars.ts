/** The types that are written as text: whether a text is one, and its canonical spelling. */
import type { TextKind } from '../values/scalars.js';
import { bind, cel, known, loop, NO_ANSWER, type Expression } from './cel.js';
import { canonicalRange, isDashedRange } from './cel-addresses.js';
import { and, or, provided } from './logic.js';

export const matches = (text: Expression, pattern: string): Expression => cel`${text}.matches(${known(pattern)})`;

/** CEL and JavaScript count, fold and order other characters differently. */
export const isAscii = (text: Expression): Expression => matches(text, '^[ -~]*$');

export const lower = (text: Expression): Expression =>
  bind(text, (each) => provided(isAscii(each), cel`${each}.lowerAscii()`));

const HEX = known('0123456789abcdef');
const MAC = '(?i)^([0-9a-f]{2}((:[0-9a-f]{2}){5}|(-[0-9a-f]{2}){5})|[0-9a-f]{4}([.][0-9a-f]{4}){2})$';
const DURATION = '^[+-]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|[uµμm]?s|m|h))+)$';

/** Kubernetes does not parse IPv4-mapped addresses and the engine does, so whatever may be one gets no answer. */
const mayBeMapped = (text: Expression) => and(matches(text, '(?i)ffff:'), NO_ANSWER);

export function macRank(mac: Expression): Expression {
  const digits = known([0, 1, 3, 4, 6, 7, 9, 10, 12, 13, 15, 16].map((at, place) => [at, 16 ** (11 - place)]));
  return bind(mac, (text) => {
    const values = loop('map', digits, (digit) => cel`${HEX}.indexOf(${text}.charAt(${digit}[0])) * ${digit}[1]`);
    return cel`${values}.sum()`;
  });
}

export function macOfRank(rank: Expression): Expression {
  return bind(rank, (value) => {
    const bytes = loop(
      'map',
      known([40, 32, 24, 16, 8, 0].map((bits) => 2 ** bits)),
      (unit) => cel`${HEX}.charAt(${value} / ${unit} / 16 % 16) + ${HEX}.charAt(${value} / ${unit} % 16)`,
    );
    return cel`${bytes}.join(":")`;
  });
}

export const durationRank = (text: Expression): Expression => cel`int(duration(${text}))`;

/** Each unit, its size, and how many make the next. */
const UNITS = known([
  ['h', 3600e9, 1e9],
  ['m', 60e9, 60],
  ['s', 1e9, 60],
  ['ms', 1e6, 1000],
  ['us', 1e3, 1000],
  ['ns', 1, 1000],
]);

export function durationOfRank(rank: Expression): Expression {
  return bind(rank, (value) => {
    const parts = loop('map', UNITS, (unit) => {
      const count = cel`${value} / ${unit}[1] % ${unit}[2]`;
      return cel`${count} == 0 ? "" : string(${count}).replace("-", "") + string(${unit}[0])`;
    });
    return cel`${value} == 0 ? "0s" : (${value} < 0 ? "-" : "") + ${parts}.join("")`;
  });
}

interface TextCode {
  isValid: (text: Expression) => Expression;
  /** Of a valid text. */
  canonical: (text: Expression) => Expression;
}

export const TEXT_CODE: Record<TextKind, TextCode> = {
  ip: {
    isValid: (text) => or(cel`isIP(${text})`, mayBeMapped(text)),
    canonical: (text) => cel`string(ip(string(${text})))`,
  },
  cidr: {
    isValid: (text) => or(cel`isCIDR(${text})`, mayBeMapped(text)),
    canonical: (text) => cel`string(cidr(${text}))`,
  },
  iprange: {
    isValid: (text) => or(cel`isCIDR(${text})`, isDashedRange(text), mayBeMapped(text)),
    canonical: canonicalRange,
  },
  mac: {
    isValid: (text) => matches(text, MAC),
    canonical: (text) => cel`${text}.lowerAscii().findAll("[0-9a-f]{2}").join(":")`,
  },
  duration: {
    // One that overflows makes `duration` fail, and gets no answer.
    isValid: (text) => and(matches(text, DURATION), cel`size(${text}) <= 64`, cel`string(duration(${text})) != ""`),
    // Go rounds long fractions, which the engine takes exactly.
    canonical: (text) => provided(cel`!${matches(text, '[.][0-9]{4}')}`, durationOfRank(durationRank(text))),
  },
};
