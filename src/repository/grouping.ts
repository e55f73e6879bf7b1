/** Joins parts into clusters. */
import groupBy from 'lodash/groupBy.js';
import { labelOf } from './labels.js';
import type { Part } from './parts.js';
import { foldersAbove, isBelow } from './tree.js';
import type { Version } from './version.js';

export interface Group {
  /** Its name, or else its folder. */
  name?: string;
  path: string;
  parts: Part[];
}

const keyOf = ({ name, isDeclared, path }: Part) => JSON.stringify(name ?? [isDeclared, labelOf(path)]);

function holdTheSame(parts: Part[]): boolean {
  const held = parts.flatMap(({ holds }) => [...new Set(holds)]);
  return new Set(held).size < held.length;
}

/**
 * Parts with one name are one cluster. So are those whose paths name the same cluster, or none, unless two of them hold
 * the same thing. That is decided for both versions at once, so that they are divided alike.
 */
export function groupsOf(parts: Part[], otherVersion: Part[], { base }: Version): Group[] {
  const others = groupBy(otherVersion, keyOf);
  return Object.entries(groupBy(parts, keyOf)).flatMap(([key, members]): Group[] => {
    const { name, path } = members[0]!;
    if (name === undefined && (holdTheSame(members) || holdTheSame(others[key] ?? [])))
      return members.map((part) => ({ path: part.path, parts: [part] }));
    const [main = members[0]!, second] = members.filter(({ holds }) => holds.length > 0);
    const common = [main.path, ...foldersAbove(main.path)].find((folder) =>
      members.every((each) => isBelow(folder, each.path)),
    )!;
    // A name such as overlays/prod says more than the folder that holds them all.
    const isLabelled = labelOf(path) !== '' && labelOf(common) === '';
    return [{ name, path: isLabelled || !second || !isBelow(base, common) ? main.path : common, parts: members }];
  });
}
