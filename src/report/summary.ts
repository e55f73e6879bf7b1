/** Findings and values in few words. */
import type { Finding } from '../engine/decision.js';
import { printable } from './annotation.js';
import { maskPasswords } from '../values/passwords.js';

const LONGEST_VALUE = 160;

/** A value as it reads in a sentence. Text is quoted only where it could be taken for something else. */
export function showValue(value: unknown): string {
  if (value === undefined || value === null) return 'unset';
  if (typeof value === 'bigint') return String(value);
  const isWord = typeof value === 'string' && /^[\w.:/@-]+$/.test(value) && !/^(-?\d+|true|false|unset)$/.test(value);
  const written = isWord
    ? value
    : JSON.stringify(value, (_, each: unknown) => (typeof each === 'bigint' ? String(each) : each));
  // Once it is cut short or quoted again, a password is harder to find.
  const text = maskPasswords(written);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** One line with the rule, the field, its values, the message and the help, as a condition or an Event carries it. */
export function summarize({ rule, path, message, help, change, value, previous }: Finding): string {
  const [now, before] = [showValue(value), showValue(previous)];
  const moved = change || (previous !== undefined && now !== before);
  const values = moved ? ` (${before} -> ${now})` : value === undefined ? '' : ` (${now})`;
  return printable(`[${rule}] ${path}${values}: ${message}${help ? `; help: ${help}` : ''}`);
}
