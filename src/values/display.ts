/** Text, values and places as they are shown to people. */
import { maskPasswords } from './passwords.js';

// Control characters, line separators, and the marks that reorder text or hide in it.
// eslint-disable-next-line no-control-regex -- they are what it looks for
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

/** One line that a terminal only shows. The escapes are JSON's, so a line of JSON keeps its meaning. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Indented JSON that is safe on a terminal. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

export const locationOf = ({ file, line, column }: { file: string; line?: number; column?: number }): string =>
  [file, line, line && column].filter(Boolean).join(':');

const LONGEST_VALUE = 160;

/** A value as it reads in a sentence. Text is quoted only where it could be taken for something else. */
export function showValue(value: unknown): string {
  if (value === undefined || value === null) return 'unset';
  if (typeof value === 'bigint') return String(value);
  const isWord = typeof value === 'string' && /^[\w.:/@-]+$/.test(value) && !/^(-?\d+|true|false|unset)$/.test(value);
  const written = isWord
    ? value
    : JSON.stringify(value, (_, each: unknown) => (typeof each === 'bigint' ? String(each) : each));
  // Passwords are masked first, because they are harder to find in shortened or quoted text.
  const text = maskPasswords(written);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
