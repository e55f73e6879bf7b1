/** The lines of a Jinja, Go or Terraform template that are no YAML. Without them, the rest can often be read. */

const STATEMENT = /^\s*(\{%.*%\}|%\{.*\}|\{#.*#\}|\{\{-?\s*(if|else|end|range|with)\b.*\}\})\s*$/;
const EXPRESSION = /^\s*(\$\{.*\}|\{\{.*\}\})\s*$/;
const BRANCH = /^\W*(else|elif)\b/;

/** `rest` keeps every position. A template that has to choose between branches is left as it is. */
export function splitTemplate(text: string): { rest: string; taken: string[] } {
  const taken: string[] = [];
  let above = '';
  const lines = text.split('\n').map((line) => {
    // Right below a key, an expression is that key's value.
    if (STATEMENT.test(line) || (EXPRESSION.test(line) && !/:\s*$/.test(above))) return (taken.push(line), '');
    if (/^\s*[^\s#]/.test(line)) above = line;
    return line;
  });
  return taken.some((line) => BRANCH.test(line)) ? { rest: text, taken: [] } : { rest: lines.join('\n'), taken };
}
