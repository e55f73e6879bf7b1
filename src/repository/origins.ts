/** Each expander says where a value of its output stood in its input. Following those steps leads to a line of a file. */
import type { Document, Written } from '../input/documents.js';
import { InputError } from '../input/text.js';
import { parseEmbedded } from '../values/embedded.js';
import { getKey, type Json, type Path } from '../values/json.js';

export const at = (document: Document, ...path: Path): Written => ({ document, path });

export const below = ({ document, path }: Written, ...keys: Path): Written => at(document, ...path, ...keys);

/** Undefined where the chain breaks, as when kustomize computed the value. */
export const follow = (written: Written | undefined): Written | undefined =>
  written?.document.writtenAt ? written.document.writtenAt(written.path) : written;

/** A path can go on into a text that holds YAML, as a ConfigMap holds values. */
export const valueAt = (root: Json | undefined, path: Path): Json | undefined =>
  path.reduce((node, key) => getKey(typeof node === 'string' ? parseEmbedded('yaml', node).value : node, key), root);

/** For a text that need not be YAML. */
export function ifYaml(parse: () => Document[]): Document[] {
  try {
    return parse();
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
