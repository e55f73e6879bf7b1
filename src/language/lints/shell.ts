/** Finds templates that put free text into shell source, where a quote or a `$(…)` in it would run. */
import { isObject, type Json } from '../../values/json.js';
import type { Checker } from '../check/checker.js';
import type { TemplateNode, Term } from '../program.js';
import { operandsOf } from '../subterms.js';
import type { Type } from '../types.js';

const SHELL = /(^|\/)(ba|da|a|k|z)?sh$/;
const COMMAND_FLAG = /^[-+][a-zA-Z]*c[a-zA-Z]*$/;

/** How far a command line has come: `script` means that the next word is shell source. */
type Stage = 'start' | 'shell' | 'script' | 'option';
type Entries = [string, TemplateNode][];

const texty = new WeakMap<Type, boolean>();

function holdsText(type: Type | undefined): boolean {
  if (!type) return true;
  if ('of' in type) return type.kind === 'map' || holdsText(type.of);
  if (type.kind !== 'object')
    return ['string', 'any'].includes(type.kind) || (type.kind === 'enum' && Boolean(type.open));
  if (!texty.has(type))
    texty.set(
      type,
      type.fields.some((field) => holdsText(field.type)),
    );
  return texty.get(type)!;
}

const nodeOf = (term: Term): TemplateNode => ({ kind: 'term', term });
const constant = (value: Json | undefined, like: Term): Term => ({ op: 'value', value, site: like.site, type: 'any' });

/** Every form that a node can take, on any branch of its directives. */
function branches(node: TemplateNode): TemplateNode[] {
  if (node.kind === 'if') return [node.then, ...(node.else ? [node.else] : [])].flatMap(branches);
  if (node.kind === 'for') return branches(node.body);
  return node.kind === 'merge' ? node.parts.flatMap(branches) : [node];
}

/** The items that a list can hold. An item that is built by a merge or a choice counts as one item. */
function itemsOf(node: TemplateNode): TemplateNode[] {
  const forms = branches(node);
  const lists = forms.map((each) => {
    if (each.kind !== 'term') return each.kind === 'list' ? each.items : undefined;
    const { term } = each;
    if (term.op === 'list') return term.items.map(nodeOf);
    return term.op === 'value' && Array.isArray(term.value)
      ? term.value.map((item) => nodeOf(constant(item, term)))
      : undefined;
  });
  return lists.some(Boolean) ? lists.flatMap((items, at) => items?.flatMap(itemsOf) ?? forms[at]!) : [node];
}

function entriesOf(node: TemplateNode): Entries {
  return branches(node).flatMap((each): Entries => {
    if (each.kind === 'map') return each.entries.map(([key, value]) => [literalPart(key), value]);
    const term = each.kind === 'term' ? each.term : undefined;
    if (term?.op === 'object') return term.entries.map(([key, value]) => [key, nodeOf(value)]);
    if (term?.op !== 'value' || !isObject(term.value)) return [];
    return Object.entries(term.value).map(([key, child]) => [key, nodeOf(constant(child, term))]);
  });
}

const under = (entries: Entries, name: string) => entries.flatMap(([key, value]) => (key === name ? [value] : []));
const termsOf = (node: TemplateNode) => branches(node).flatMap((each) => (each.kind === 'term' ? [each.term] : []));

/** A string without its holes. */
function literalPart(term: Term): string {
  if (term.op === 'text') return term.parts.map(literalPart).join('');
  return term.op === 'value' && typeof term.value === 'string' ? term.value : '';
}

/** Follows a command line through every choice in it, and collects the words that a shell may run. */
class CommandLine {
  readonly scripts = new Set<Term>();
  private readonly followed = new Map<string, Stage[]>();

  constructor(private readonly resolve: (term: Term) => Term) {}

  node(node: TemplateNode, stages: Stage[]): Stage[] {
    if (node.kind === 'term') return this.term(node.term, stages);
    if (node.kind === 'if')
      return union(this.node(node.then, stages), node.else ? this.node(node.else, stages) : stages);
    if (node.kind === 'for') return union(stages, this.node(node.body, stages));
    const parts = node.kind === 'list' ? node.items : node.kind === 'merge' ? node.parts : [];
    return parts.reduce((reached, part) => this.node(part, reached), stages);
  }

  private term(term: Term, stages: Stage[]): Stage[] {
    const inTurn = (words: Term[]) => words.reduce((reached, word) => this.term(word, reached), stages);
    if (term.op === 'if') return union(this.term(term.then, stages), this.term(term.else, stages));
    if (term.op === 'list' || (term.op === 'call' && term.name === 'concat')) return inTurn(operandsOf(term));
    if (term.op === 'value' && Array.isArray(term.value)) return inTurn(term.value.map((word) => constant(word, term)));
    if (term.op !== 'definition' || term.type !== 'list') return union(stages.map((stage) => this.word(term, stage)));
    const key = `${term.index} ${stages.join()}`;
    if (!this.followed.has(key)) this.followed.set(key, this.term(this.resolve(term), stages));
    return this.followed.get(key)!;
  }

  private word(word: Term, stage: Stage): Stage {
    const resolved = this.resolve(word);
    const text = literalPart(resolved);
    if (stage === 'start') return SHELL.test(text) ? 'shell' : stage;
    if (stage === 'shell' && !COMMAND_FLAG.test(text)) return stage;
    // In `-ceo pipefail`, the next word is the option's.
    if (stage === 'shell') return /^-\w*o/i.test(text) ? 'option' : 'script';
    if (stage === 'option') return 'script';
    if (resolved.op === 'value' && /^[-+][\w-]*$/.test(text)) return /o$/i.test(text) ? 'option' : stage;
    this.scripts.add(word);
    // What follows a script is its arguments, and those may be a whole command that it runs.
    return 'start';
  }
}

const union = (...stages: Stage[][]) => [...new Set(stages.flat())];

export class ShellLint {
  private readonly tainted = new Map<number, boolean>();
  private readonly opened = new Set<number>();

  constructor(private readonly checker: Checker) {}

  check(node: TemplateNode): void {
    for (const term of itemsOf(node).flatMap(termsOf)) {
      // A container may be written in a `let`, which is checked once however often it is used.
      if (term.op !== 'definition' || this.opened.has(term.index)) continue;
      this.opened.add(term.index);
      this.check(nodeOf(this.checker.definitions[term.index]!.body));
    }
    for (const entries of itemsOf(node).map(entriesOf)) {
      this.checkCommand(entries);
      for (const [key, value] of entries) {
        const isScript = (term: Term) => key.endsWith('.sh') || /^#!.*sh\b/.test(literalPart(this.resolve(term)));
        for (const script of termsOf(value).filter(isScript)) this.checkScript(script, []);
        this.check(value);
      }
    }
  }

  private readonly resolve = (term: Term): Term =>
    term.op === 'definition' ? this.resolve(this.checker.definitions[term.index]!.body) : term;

  private checkCommand(entries: Entries): void {
    const line = new CommandLine(this.resolve);
    const stages = union(['start'], ...under(entries, 'command').map((command) => line.node(command, ['start'])));
    for (const args of under(entries, 'args')) line.node(args, stages);
    for (const script of line.scripts) this.checkScript(script, under(entries, 'env').flatMap(itemsOf).map(entriesOf));
  }

  private checkScript(script: Term, env: Entries[]): void {
    const { reporter } = this.checker;
    const hole = (script.op === 'text' ? script.parts : [script]).find((part) => this.isFreeText(part));
    const advice = 'pass it in `env`, and write "$NAME" in the script';
    if (hole) return reporter.report('shell-injection', hole.site, 'this puts free text into shell source', advice);
    // The kubelet pastes `$(NAME)` into the command before the shell reads it.
    const source = literalPart(this.resolve(script));
    for (const variable of env) {
      const [name] = under(variable, 'name').flatMap(termsOf).map(this.resolve).map(literalPart);
      const isFree = under(variable, 'value')
        .flatMap(termsOf)
        .some((value) => this.isFreeText(value));
      if (!isFree || !source.includes(`$(${name})`)) continue;
      const message = `\`$(${name})\` puts free text into shell source`;
      reporter.report('shell-injection', script.site, message, `write "$${name}", which the shell expands safely`);
    }
  }

  private isFreeText(term: Term): boolean {
    if (term.op === 'value' || term.op === 'image' || (term.op === 'call' && term.name === 'sha256')) return false;
    if (!holdsText(this.checker.types.get(term))) return false;
    if (term.op === 'if') return this.isFreeText(term.then) || this.isFreeText(term.else);
    if (term.op === 'loop' && term.name === 'map') return this.isFreeText(term.body);
    if (['field', 'fact', 'variable', 'cursorKey'].includes(term.op)) return true;
    if (term.op !== 'definition') return operandsOf(term).some((each) => this.isFreeText(each));
    if (!this.tainted.has(term.index)) this.tainted.set(term.index, this.isFreeText(this.resolve(term)));
    return this.tainted.get(term.index)!;
  }
}
