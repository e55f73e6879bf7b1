/** Finds templates that put free text into shell source, where a quote or a `$(…)` in it would run. */
import { isObject, type Json } from '../../values/json.js';
import type { Checker } from '../check/checker.js';
import { operandsOf, type TemplateNode, type Term } from '../program.js';
import type { Type } from '../types.js';

const SHELL = /(^|\/)(ba|da|a|k|z)?sh$/;
const COMMAND_FLAG = /^-[a-z]*c[a-z]*$/;

const holdsText = (type: Type | undefined): boolean => {
  if (!type) return true;
  if ('of' in type) return type.kind === 'map' || holdsText(type.of);
  if (type.kind === 'object') return type.fields.some((field) => holdsText(field.type));
  return type.kind === 'string' || type.kind === 'any' || (type.kind === 'enum' && Boolean(type.open));
};

const constantOf = (term: Term | undefined): Json | undefined => (term?.op === 'value' ? term.value : undefined);
const constantNode = (value: Json | undefined, like: Term): TemplateNode => ({
  kind: 'term',
  term: { op: 'value', value, site: like.site, type: 'any' },
});

/** Every form that a node can take, with directives opened. */
function branches(node: TemplateNode): TemplateNode[] {
  if (node.kind === 'if') return [node.then, ...(node.else ? [node.else] : [])].flatMap(branches);
  if (node.kind === 'for') return branches(node.body);
  return node.kind === 'merge' ? node.parts.flatMap(branches) : [node];
}

function entriesOf(node: TemplateNode): [string, TemplateNode][] {
  return branches(node).flatMap((each): [string, TemplateNode][] => {
    if (each.kind === 'map')
      return each.entries.map(([key, value]) => [
        key.op === 'value' && typeof key.value === 'string' ? key.value : '',
        value,
      ]);
    const value = each.kind === 'term' ? constantOf(each.term) : undefined;
    return each.kind === 'term' && isObject(value)
      ? Object.entries(value).map(([key, child]) => [key, constantNode(child, each.term)])
      : [];
  });
}

/** The nodes that a list can hold, or the node itself if it is no list. */
function itemsOf(node: TemplateNode): TemplateNode[] {
  return branches(node).flatMap((each) => {
    if (each.kind === 'list') return each.items.flatMap(itemsOf);
    if (each.kind === 'term' && each.term.op === 'list')
      return each.term.items.map((term): TemplateNode => ({ kind: 'term', term }));
    const value = each.kind === 'term' ? constantOf(each.term) : undefined;
    return each.kind === 'term' && Array.isArray(value) ? value.map((item) => constantNode(item, each.term)) : [each];
  });
}

const termsOf = (node: TemplateNode) => itemsOf(node).flatMap((each) => (each.kind === 'term' ? [each.term] : []));

/** The literal part of a string, without its holes. */
function textOf(term: Term): string {
  const value = constantOf(term);
  return typeof value === 'string' ? value : term.op === 'text' ? term.parts.map(textOf).join('') : '';
}

export class ShellLint {
  private readonly tainted = new Map<number, boolean>();

  constructor(private readonly checker: Checker) {}

  check(node: TemplateNode): void {
    for (const item of itemsOf(node)) if (item.kind === 'map') this.checkEntries(entriesOf(item));
    for (const merged of [node, ...(node.kind === 'list' ? node.items : [])]) {
      if (branches(merged).length > 1) this.checkCommand(entriesOf(merged));
    }
  }

  private checkEntries(entries: [string, TemplateNode][]): void {
    this.checkCommand(entries);
    for (const [key, value] of entries) {
      for (const term of termsOf(value))
        if (key.endsWith('.sh') || /^#!.*sh\b/.test(textOf(term))) this.checkScript(term, []);
      this.check(value);
    }
  }

  private checkCommand(entries: [string, TemplateNode][]): void {
    const under = (name: string) => entries.filter(([key]) => key === name).flatMap(([, value]) => itemsOf(value));
    const words = [...under('command'), ...under('args')].flatMap(termsOf);
    const shell = words.findIndex((word) => SHELL.test(textOf(word)));
    const flag = words.findIndex((word, at) => at > shell && COMMAND_FLAG.test(textOf(word)));
    const script = words.find((word, at) => at > flag && !(word.op === 'value' && textOf(word).startsWith('-')));
    if (shell >= 0 && flag >= 0 && script) this.checkScript(script, under('env').map(entriesOf));
  }

  private checkScript(script: Term, env: [string, TemplateNode][][]): void {
    const { reporter } = this.checker;
    const hole = (script.op === 'text' ? script.parts : [script]).find((part) => this.isFreeText(part));
    if (hole)
      return reporter.report(
        'shell-injection',
        hole.site,
        'this puts free text into shell source',
        'pass it in `env`, and write "$NAME" in the script',
      );
    // The kubelet pastes `$(NAME)` into the command before the shell reads it.
    for (const variable of env) {
      const [name, value] = ['name', 'value'].map(
        (key) => variable.filter(([each]) => each === key).flatMap(([, node]) => termsOf(node))[0],
      );
      if (!name || !value || !this.isFreeText(value) || !textOf(script).includes(`$(${textOf(name)})`)) continue;
      reporter.report(
        'shell-injection',
        script.site,
        `\`$(${textOf(name)})\` puts free text into shell source`,
        `write "$${textOf(name)}", which the shell expands safely`,
      );
    }
  }

  private isFreeText(term: Term): boolean {
    if (term.op === 'value' || term.op === 'image' || (term.op === 'call' && term.name === 'sha256')) return false;
    if (!holdsText(this.checker.types.get(term))) return false;
    if (term.op === 'if') return this.isFreeText(term.then) || this.isFreeText(term.else);
    if (term.op === 'loop' && term.name === 'map') return this.isFreeText(term.body);
    if (term.op !== 'definition')
      return (
        ['field', 'fact', 'variable', 'cursorKey'].includes(term.op) ||
        operandsOf(term).some((each) => this.isFreeText(each))
      );
    if (!this.tainted.has(term.index))
      this.tainted.set(term.index, this.isFreeText(this.checker.definitions[term.index]!.body));
    return this.tainted.get(term.index)!;
  }
}
