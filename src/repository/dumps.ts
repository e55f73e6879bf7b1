/** A must-gather, and what `oc adm inspect` writes. */
import { dirname, join } from 'node:path/posix';
import uniqBy from 'lodash/uniqBy.js';
import type { Document } from '../input/documents.js';
import { nameIn, namespaceIn } from './fields.js';
import type { Version } from './version.js';

const CLUSTER_SCOPED = /^(.*\/)?cluster-scoped-resources\//;
const FILED = /(?:^|\/)(?:cluster-scoped-resources|namespaces\/[^/]+)\/([^/]+)\/([^/.]+)(?:\/[^/]+)?\.(?:yaml|json)$/;

/** The folders among `files` that each hold a dump of one cluster. */
export function dumpsAmong(files: readonly string[]): string[] {
  const roots = new Set(
    files.flatMap((file) => (CLUSTER_SCOPED.test(file) ? [join(CLUSTER_SCOPED.exec(file)![1] ?? '', '.')] : [])),
  );
  // A must-gather has a folder for each image that gathered, and its timestamp beside them.
  return [
    ...new Set([...roots].map((root) => (files.includes(join(dirname(root), 'timestamp')) ? dirname(root) : root))),
  ];
}

/** `others` counts the files that were not read. */
export function readDump(files: readonly string[], version: Version): { documents: Document[]; others: number } {
  const { signs, tree } = version;
  const chosen = files.filter((file) => {
    const [, group, plural = ''] = FILED.exec(file) ?? [];
    return group !== undefined && signs.wanted.isFiledUnder(group, plural);
  });
  const documents = chosen.flatMap((file) =>
    signs.has(tree.text(file), 'network', 'read') ? version.neededIn(file) : [],
  );
  // Each image that gathered can hold a copy of one object.
  const identity = ({ value }: Document) =>
    JSON.stringify([value.apiVersion, value.kind, namespaceIn(value), nameIn(value)]);
  return { documents: uniqBy(documents, identity), others: files.length - chosen.length };
}
