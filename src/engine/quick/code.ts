/**
 * Builds JavaScript functions from parts. Rule files are input, so nothing of theirs is pasted in: `js` takes only
 * numbers and other code, a string must pass through `literal`, and every other value is handed over by reference.
 */

declare const brand: unique symbol;
export type Code = string & { [brand]: 'code' };

/** A list of parts is joined with commas. */
export function js(fixed: TemplateStringsArray, ...parts: (Code | number | readonly Code[])[]): Code {
  let text = fixed[0]!;
  for (let at = 0; at < parts.length; at++) text += String(parts[at]) + fixed[at + 1]!;
  return text as Code;
}

export const lines = (statements: readonly Code[]): Code => statements.join('\n') as Code;

export const literal = (value: string | number | boolean | null | undefined): Code =>
  (JSON.stringify(value) ?? 'undefined') as Code;

/** Up to this many, code adds an object's keys by name. V8 copies such an object as it grows, which is quadratic. */
export const MOST_NAMED = 100;

/** One function in the making, with the values and the variables that its code names. */
export class Routine {
  private readonly references = new Map<unknown, Code>();
  private readonly kept: Code[] = [];
  private readonly temporaries: Code[] = [];
  private inUse = 0;

  /** The name under which the code reaches a value. */
  use(value: unknown): Code {
    if (!this.references.has(value)) this.references.set(value, js`$${this.references.size}`);
    return this.references.get(value)!;
  }

  /** Lends variables to one expression. */
  borrowing(count: number, write: (...variables: Code[]) => Code): Code {
    const first = this.inUse;
    this.inUse += count;
    while (this.temporaries.length < this.inUse) this.temporaries.push(js`t${this.temporaries.length}`);
    const code = write(...this.temporaries.slice(first, this.inUse));
    this.inUse = first;
    return code;
  }

  /** A new variable, which lasts from call to call. */
  keep(): Code {
    return this.kept[this.kept.push(js`k${this.kept.length}`) - 1]!;
  }

  finish<F>(parameters: readonly Code[], statements: Code): F {
    const declare = (names: Code[]) => (names.length > 0 ? js`let ${names};` : js``);
    const run = js`function (${parameters}) { ${declare(this.temporaries)} ${statements} }`;
    const references = [...this.references.values()].map((name, at) => js`const ${name} = references[${at}];`);
    const source = js`'use strict'; ${lines(references)} ${declare(this.kept)} return (${run});`;
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- only `js` and `literal` wrote this
    const make = new Function('references', source) as (references: unknown[]) => F;
    return make([...this.references.keys()]);
  }
}
