import test from 'ava';
import { RuleParser } from '../../grammar/rule-parser.js';
import { createLexer } from '../../grammar/tokens.js';

test('Chevrotain finds no fault in the lexer', (t) => t.notThrows(() => createLexer(true)));

test('Chevrotain finds no ambiguity in the grammar', (t) => t.notThrows(() => new RuleParser(true)));
