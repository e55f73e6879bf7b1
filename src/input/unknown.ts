import { textsIn, type Json, type Path } from '../values/json.js';

/** A variable with no value, a template's expression, a SOPS ciphertext, or a placeholder of Argo CD's Vault plugin. */
const UNKNOWN = /\$\{[A-Za-z_][^}]*\}|\{\{ ?\.?[A-Za-z…][^}]*\}\}|ENC\[[^\]]*\]|<path:[^>]*>/g;

/** Whether a text stands for a value that only the cluster's tools can fill in. */
export const isUnknown = (text: string): boolean => text.search(UNKNOWN) >= 0;

/** Each unknown part of a text in a value. */
export const unknownsIn = (value: Json | undefined): [Path, string][] =>
  [...textsIn(value)].flatMap(([path, text]) =>
    (text.match(UNKNOWN) ?? []).map((part): [Path, string] => [path, part]),
  );

const BETWEEN_WORDS = /[\s"',]+/g;

/** Each word that has an unknown part, such as `10.${SITE}.0.0/16`. An edit to the rest of the word cannot be judged either. */
export const unknownWordsIn = (value: Json | undefined): [Path, string][] =>
  [...textsIn(value)].flatMap(([path, text]) =>
    text
      .replace(UNKNOWN, (part) => part.replace(BETWEEN_WORDS, ''))
      .split(BETWEEN_WORDS)
      .filter(isUnknown)
      .map((word): [Path, string] => [path, word]),
  );
