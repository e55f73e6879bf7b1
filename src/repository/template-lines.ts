/** The lines of a Jinja, Go or Terraform template that are no YAML. Without them, the rest can often be read. */

const STATEMENT = /^\s*(\{%.*%\}|#%.*%#|%\{.*\}|\{#.*#\}|\{\{-?\s*(if|else|end|range|with)\b.*\}\})\s*$/;
const EXPRESSION = /^\s*(\$\{.*\}|\{\{.*\}\})\s*$/;
const BRANCH = /^\W*(else|elif)\b/;

/** Some Jinja templates use these delimiters, which YAML would take for a comment. */
const AS_COMMENT = /#\{([^\n{}]*)\}#/g;

/** `rest` keeps every position. Undefined if the template has to choose between branches. */
export function splitTemplate(text: string): { rest: string; taken: string[] } | undefined {
  const [kept, taken]: [string[], string[]] = [[], []];
  let above = '';
  for (const line of text.replace(AS_COMMENT, '{{$1}}').split('\n')) {
    // Right below a key, an expression is that key's value.
    const isTaken = STATEMENT.test(line) || (EXPRESSION.test(line) && !above.trimEnd().endsWith(':'));
    kept.push(isTaken ? '' : line);
    if (isTaken) taken.push(line);
    else if (/^\s*[^\s#]/.test(line)) above = line;
  }
  return taken.some((line) => BRANCH.test(line)) ? undefined : { rest: kept.join('\n'), taken };
}
