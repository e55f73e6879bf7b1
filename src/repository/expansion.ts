/** Expands the objects of a root, and then those that they give, until none is left. */
import partition from 'lodash/partition.js';
import type { Document } from '../input/documents.js';
import type { Destination } from './destination.js';
import { expanderOf } from './expanders/index.js';
import { hashOf, nameIn, namespaceIn } from './fields.js';
import { gapAt } from './gaps.js';
import { at } from './origins.js';

/** An object that patches itself can give a new one for ever. */
const MOST_EXPANSIONS = 10_000;
const MOST_ROUNDS = 30;

export async function expandAll(home: Destination): Promise<void> {
  const seen = new Set<string>();
  const keyOf = ({ name }: Destination, { value }: Document) =>
    hashOf([name, value.kind, namespaceIn(value), nameIn(value), value.spec]);
  for (let round = 0; ; round++) {
    const waiting = home.all.flatMap((destination) =>
      destination.documents.flatMap((document) => {
        const expander = expanderOf(document);
        const key = expander && keyOf(destination, document);
        return key && !seen.has(key) ? [{ destination, document, expander, key }] : [];
      }),
    );
    // A release can take its source and its values from any folder, so it waits for them all.
    const [folders, releases] = partition(waiting, ({ expander }) => expander.folders);
    const next = (folders.length > 0 ? folders : releases).filter(({ key }) => !seen.has(key) && seen.add(key));
    if (next.length === 0) return;
    if (round >= MOST_ROUNDS || seen.size > MOST_EXPANSIONS) {
      const cause = `it leads to more than the limit of ${MOST_ROUNDS} levels or ${MOST_EXPANSIONS} objects to expand`;
      const { document, key } = next[0]!;
      home.gaps.push(gapAt(at(document), { severity: 'error', what: nameIn(document.value), cause, content: key }));
      return;
    }
    await Promise.all(next.map(async ({ destination, document, expander }) => expander.expand(document, destination)));
  }
}
