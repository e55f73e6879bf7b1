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
