/** The layout of a must-gather, and of what `oc adm inspect` writes. */
import { dirname, join } from 'node:path/posix';
import type { Wanted } from '../input/wanted.js';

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

export function isWantedInDump(wanted: Wanted, file: string): boolean {
  const [, group, plural = ''] = FILED.exec(file) ?? [];
  return group !== undefined && wanted.isFiledUnder(group, plural);
}
