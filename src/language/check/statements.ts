/** The third pass: each statement becomes a rule of its resource. */
import { match } from 'ts-pattern';
import type { ClauseWord, Expr, Name, Statement, StatementOf } from '../../../grammar/tree.js';
import { overlap } from '../../values/json.js';
import { conditionsIn, isForeign } from '../program.js';
import type { Place, Resource, Rule, Term, Wording } from '../program.js';
import { readsOf } from '../reads.js';
import { ANY, assignable, BOOL, formatType, ITEM, nameAfter, STRING, type Type } from '../types.js';
import type { Checker, Setting } from './checker.js';
import { conform, demand, infer } from './expressions.js';
import { APPLIED, inWorld } from './knowledge.js';
import { claimedKind } from './objects.js';
import { clauseOf, justificationOf, lookUp, placeOf, siteIn, type Located } from './blocks.js';
import { factNamed, namedIn } from './paths.js';
import { checkRoute } from './route-steps.js';
import { knowing, type Checked, type Scope } from './scope.js';
import { disruptionCheck } from './shorthands.js';
import type { Templates } from './templates.js';

/** Checks one statement, and adds its rule to the resource unless it has a fault. */
export class StatementChecker {
  private readonly setting: Setting;
  private readonly errorsBefore: number;

  constructor(
    private readonly located: Located,
    private readonly resource: Resource,
    private readonly checker: Checker,
    private readonly templates: Templates,
  ) {
    this.errorsBefore = checker.reporter.errors;
    this.setting = checker.settingOf(located);
  }

  run(): void {
    match(this.located.statement)
      .with({ kind: 'default' }, { kind: 'carry' }, { kind: 'normalize' }, { kind: 'override' }, (each) =>
        this.fill(each),
      )
      .with({ kind: 'require' }, { kind: 'warn' }, (each) => this.check(each))
      .with({ kind: 'claim' }, (each) => this.claim(each))
      .with({ kind: 'disruptive' }, (each) => this.disruptive(each))
      .with({ kind: 'freeze' }, { kind: 'guard' }, { kind: 'mutable' }, (each) => this.policy(each))
      .with({ kind: 'image' }, { kind: 'supply' }, (each) => this.named(each))
      .with({ kind: 'deploy' }, { kind: 'patch' }, (each) => this.deploy(each))
      .with({ kind: 'copy' }, (each) => this.copy(each))
      .with({ kind: 'route' }, (each) => this.route(each))
      .otherwise(() => undefined);
  }

  private add<R extends Rule>(rules: R[], name: string, terms: (Term | undefined)[], more: Omit<R, keyof Rule>): void {
    const { block, statement } = this.located;
    const { within, scope } = this.setting;
    if (this.checker.reporter.errors > this.errorsBefore) return;
    const reads = readsOf(
      this.checker.definitions,
      terms.filter((term) => term !== undefined),
      within,
    );
    rules.push({
      id: `${block.prefix}.${name}`,
      site: siteIn(block, statement),
      ruleset: block.ruleset,
      ordinal: this.located.ordinal,
      within,
      reads,
      known: [...scope.known] as Rule['known'],
      ...more,
    } as R);
  }

  private target(path: Expr, scope = this.setting.scope): (Checked & { place: Place }) | undefined {
    const value = infer(path, scope);
    if (value.term.op === 'field') return { ...value, place: value.term.place };
    if (value.type.kind !== 'error') {
      this.checker.reporter.report(
        'misplaced',
        siteIn(scope, path),
        'this is not a field',
        'name one that a `field` statement declares',
      );
    }
    return undefined;
  }

  /** A field that a route or a copy writes. */
  private written(path: Expr, scope = this.setting.scope): (Checked & { place: Place }) | undefined {
    const target = this.target(path, scope);
    if (target?.place.pattern.length !== 0) return target;
    this.checker.reporter.report('misplaced', siteIn(scope, path), 'this is the whole config', 'name a field below it');
    return undefined;
  }

  private fill({ kind, path, value: written }: StatementOf<'default' | 'carry' | 'normalize' | 'override'>): void {
    const target = this.target(path);
    if (!target) return;
    const { place } = target;
    const { scope } = this.setting;
    if (place.pattern.length === 0 || (kind !== 'normalize' && place.pattern.at(-1) === ITEM)) {
      return this.checker.reporter.report(
        'misplaced',
        siteIn(scope, path),
        'this is never omitted',
        'fill a field below it',
      );
    }
    if (place.keyed) {
      const advice = 'fill it in an `each`, with a `when` on the key';
      return this.checker.reporter.report(
        'misplaced',
        siteIn(scope, path),
        'a fill cannot name an item by its key',
        advice,
      );
    }
    const value = demand(written, kind === 'normalize' ? knowing(scope, target.ifPresent) : scope, target.type).term;
    const { history, facts, objects } = readsOf(this.checker.definitions, [value], this.setting.within);
    if (isForeign(this.resource) && (history || objects || facts.length > 0)) {
      const message = 'the fills of a guarded resource can read only the object itself';
      this.checker.reporter.report('misplaced', value.site, message, 'work the value out in a `let`, with `??`');
    }
    const override = kind === 'override' ? justificationOf(this.located, this.checker.reporter) : undefined;
    this.add(this.resource.fills, nameAfter(place.pattern), [value], {
      kind: kind === 'override' ? 'default' : kind,
      place,
      value,
      override,
    });
  }

  private wording(statement: Statement, scope: Scope): Wording {
    const text = (word: ClauseWord) => {
      const written = clauseOf(statement, word);
      return written && demand(written, scope, STRING).term;
    };
    return { message: text('message'), help: text('help'), because: text('because') };
  }

  /** The field that a rule is about: the one after `on`, or the first that it reads, or what lies around it. */
  private blamed(terms: Term[], on: Expr | undefined): Place {
    const { scope, within } = this.setting;
    const first = () => readsOf(this.checker.definitions, terms).fields[0]?.place;
    const innermost = within.findLast((each) => 'each' in each);
    const around = innermost
      ? { pattern: [...innermost.each.pattern, ITEM], cursor: innermost.cursor }
      : scope.block.at?.place;
    return (on ? this.target(on)?.place : first()) ?? around ?? { pattern: [] };
  }

  private claim(statement: StatementOf<'claim'>): void {
    const { scope, within } = this.setting;
    const value = infer(statement.value, scope);
    const addresses = claimedKind(value, statement.value, scope) === 'addresses';
    const { history, facts, objects } = readsOf(this.checker.definitions, [value.term], within);
    if (history || objects || facts.length > 0) {
      const message = 'a claim and its conditions can read only the object itself';
      this.checker.reporter.report('misplaced', value.term.site, message, 'move the rest into the rules that read it');
    }
    const details =
      statement.details && demand(statement.details, { ...scope, inDetails: true }, { kind: 'map', of: ANY }).term;
    const [role, place] = [
      statement.role.text,
      this.blamed(details ? [value.term, details] : [value.term], clauseOf(statement, 'on')),
    ];
    this.add(this.resource.claims, role, [value.term, details], {
      kind: 'claim',
      role,
      place,
      of: value.term,
      addresses,
      details,
    });
  }

  private check(statement: StatementOf<'require' | 'warn'>): void {
    const { scope } = this.setting;
    const { term: condition, ifFalse } = demand(statement.condition, scope, BOOL);
    const wording = this.wording(statement, knowing(scope, ifFalse));
    const on = clauseOf(statement, 'on');
    const removal = on && this.isRemoval(on);
    const place = this.blamed([condition], removal ? undefined : on);
    this.add(this.resource.checks, statement.name.text, [condition], {
      kind: statement.kind,
      place,
      condition,
      ...wording,
      ...(removal && { removal }),
    });
  }

  private disruptive(statement: StatementOf<'disruptive'>): void {
    const { block } = this.located;
    const name = lookUp(block, ({ each }) => each?.item.text);
    const isAtItem = block.at?.place.pattern.at(-1) === ITEM;
    const item = name ? ({ kind: 'name', name } as const) : isAtItem ? ({ kind: 'here' } as const) : undefined;
    if (this.target(statement.path))
      this.check(disruptionCheck(statement, placeOf(statement.path, block)?.pattern, item));
  }

  /** `removal` is no keyword, so an author's own name comes first. */
  private isRemoval(on: Expr): boolean {
    const { scope } = this.setting;
    if (on.kind !== 'name' || on.name !== 'removal' || placeOf(on, scope.block) || namedIn(on.name, scope))
      return false;
    if (!this.resource.guarded) {
      const message = 'only a guarded resource has rules on removal';
      this.checker.reporter.report('misplaced', siteIn(scope, on), message, 'name a field');
    }
    return true;
  }

  private removalGuard(statement: StatementOf<'guard'>): void {
    const { scope } = this.setting;
    const { term: condition, ifFalse } = demand(statement.condition, scope, BOOL);
    this.add(this.resource.policies, statement.name.text, [condition], {
      kind: 'guard',
      place: { pattern: [] },
      below: false,
      condition,
      removal: true,
      ...this.wording(statement, knowing(scope, ifFalse)),
    });
  }

  private policy(statement: StatementOf<'freeze' | 'guard' | 'mutable'>): void {
    if (statement.kind === 'guard' && this.isRemoval(statement.path)) return this.removalGuard(statement);
    const target = this.target(statement.path);
    if (!target) return;
    const { kind } = statement;
    const { place, term } = target;
    const scope = this.comparing(this.setting.scope);
    const guard = statement.kind === 'guard' ? demand(statement.condition, scope, BOOL) : undefined;
    const wording = this.wording(statement, knowing(scope, guard?.ifFalse ?? []));
    const changed: Term = { op: 'changed', of: term, site: term.site, type: 'bool' };
    const name = statement.kind === 'guard' ? statement.name.text : nameAfter(place.pattern);
    if (guard && this.checker.reporter.errors === this.errorsBefore && target.type.kind !== 'error')
      this.warnIfBlind(place, guard.term, wording);
    const below = statement.kind !== 'mutable' || statement.below;
    this.add(this.resource.policies, name, [changed, guard?.term], {
      kind,
      place,
      below,
      condition: guard?.term,
      ...wording,
    });
  }

  /** A guard that reads neither its field nor an earlier value was probably meant to compare its field with `previous(…)`. */
  private warnIfBlind({ pattern }: Place, condition: Term, { message }: Wording): void {
    const { history, fields } = readsOf(
      this.checker.definitions,
      [condition, message ?? condition],
      this.setting.within,
    );
    if (history || fields.some(({ place }) => overlap(place.pattern, pattern))) return;
    this.checker.reporter.report(
      'no-effect',
      condition.site,
      'this guard reads neither the field that changed nor what anything was',
      'compare with `previous(…)`; if it is meant, name the old value in the message',
    );
  }

  /** When a change is judged, an applied record exists, and the block's conditions are true of that record too. */
  private comparing(scope: Scope): Scope {
    const shared = [...this.checker.enter(this.located.block).scope.known];
    return knowing(scope, [APPLIED, ...shared.map((claim) => inWorld(claim, 'previous'))]);
  }

  private factType(name: Name): Type | undefined {
    return factNamed(name, this.setting.scope)?.type;
  }

  private named({ kind, name, value: written }: StatementOf<'image' | 'supply'>): void {
    const { scope } = this.setting;
    const type = kind === 'image' ? STRING : this.factType(name);
    const value = conform(infer(written, scope, type), written, scope, type, kind === 'supply').term;
    this.checker.forbidHistory([value, ...conditionsIn(this.setting.within)]);
    this.add(kind === 'image' ? this.resource.images : this.resource.supplies, name.text, [value], {
      name: name.text,
      value,
    });
  }

  private deploy({ kind, folder }: StatementOf<'deploy' | 'patch'>): void {
    this.checker.forbidHistory(conditionsIn(this.setting.within));
    const documents = this.templates.folder(folder, this.setting.scope);
    const patch = kind === 'patch' ? justificationOf(this.located, this.checker.reporter) : undefined;
    this.add(this.resource.deploys, folder.text, [], { folder: folder.text, documents, patch });
  }

  private copy({ path, resource, target }: StatementOf<'copy'>): void {
    const { reporter, resources } = this.checker;
    const { block } = this.located;
    if (!resources.has(resource.text)) {
      return reporter.unknown(
        'unknown-name',
        siteIn(block, resource),
        'resource',
        resource.text,
        [...resources.keys()],
        'declare it with `resource`',
      );
    }
    const from = this.target(path);
    const to = this.written(
      target,
      this.checker.bareScope({ ...block, resource: resource.text, root: 'spec', at: undefined }),
    );
    if (!from || !to) return;
    if (!assignable(from.type, to.type)) {
      reporter.report(
        'type-mismatch',
        siteIn(block, target),
        `${formatType(from.type)} cannot be copied to ${formatType(to.type)}`,
        'declare both fields alike',
      );
    }
    this.add(this.resource.copies, nameAfter(from.place.pattern), [from.term], {
      from: from.place.pattern,
      resource: resource.text,
      to: to.place.pattern,
    });
  }

  private route(statement: StatementOf<'route'>): void {
    const route = checkRoute(statement, this.comparing(this.setting.scope), (path) => this.written(path));
    this.add(this.resource.routes, statement.name.text, [route.condition], route);
  }
}
