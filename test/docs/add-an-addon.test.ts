import test from 'ava';
import { runSnippets } from '../support/snippets.js';

test('the how-to works as written', (t) => void runSnippets(t, 'docs/add-an-addon.md'));
