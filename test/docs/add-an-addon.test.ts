import test from 'ava';
import { runSnippets } from '../support/snippets.js';

for (const page of ['docs/add-an-addon.md', 'docs/add-a-provider.md'])
  test(`${page} works as written`, (t) => void runSnippets(t, page));
