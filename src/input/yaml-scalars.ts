/** What a scalar means to kubectl, whose reader follows neither YAML 1.1 nor 1.2 exactly. */
import type { Scalar } from 'yaml';

export type ScalarValue = null | boolean | number | string;

const spelt = (value: ScalarValue, ...words: string[]) =>
  words.flatMap((word) =>
    [word, word.toUpperCase(), word.replace(/./, (first) => first.toUpperCase())].map((each) => [each, value] as const),
  );

const WORDS = new Map([
  ...spelt(true, 'y', 'yes', 'true', 'on'),
  ...spelt(false, 'n', 'no', 'false', 'off'),
  ...spelt(null, '', '~', 'null'),
]);

const WHOLE = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

function numberIn(text: string): number | undefined {
  // Underscores are dropped, but after a leading dot they must stand between digits.
  if (!/^[-+.\d]/.test(text) || (text.startsWith('.') && /\D_|_(?!\d)/.test(text))) return undefined;
  const bare = text.replaceAll('_', '').replace(/^0b([-+])(?=[01]+$)/, '$10b');
  const [, sign, digits] = WHOLE.exec(bare) ?? [];
  const size = Number(digits?.replace(/^0(?=\d)/, '0o'));
  if (size <= 2 ** 64) return sign === '-' ? 0 - size : size;
  return DECIMAL.test(bare) && Number.isFinite(Number(bare)) ? Number(bare) + 0 : undefined;
}

function plainValue(text: string): ScalarValue {
  const word = WORDS.get(text);
  return word === undefined ? (numberIn(text) ?? text) : word;
}

const TAG = 'tag:yaml.org,2002:';

const FITS = new Map<string, (value: ScalarValue) => boolean>([
  [`${TAG}int`, Number.isInteger],
  [`${TAG}float`, Number.isFinite],
  [`${TAG}bool`, (value) => typeof value === 'boolean'],
  [`${TAG}null`, (value) => value === null],
]);

/** Undefined where the text does not fit its tag. */
export function scalarValue({ source, type, tag }: Scalar.Parsed): ScalarValue | undefined {
  if (tag === undefined) return type === 'PLAIN' ? plainValue(source) : source;
  if (tag === `${TAG}binary`) return Buffer.from(source, 'base64').toString();
  const fits = FITS.get(tag);
  if (!fits) return source;
  const value = plainValue(source);
  return fits(value) ? value : undefined;
}

export const isMerge = ({ source, type, tag }: Scalar.Parsed): boolean =>
  source === '<<' && (tag === undefined ? type === 'PLAIN' : tag === '!' || tag === `${TAG}merge`);
