/** No address, CIDR or duration is longer. */
const LONGEST = 64;
const MOST = 4096;

/** Rules keep these values as text and ask about the same few again and again. */
export function remembering<T>(parse: (text: string) => T | undefined): (text: string) => T | undefined {
  // An object, since V8 then finds a text by its identity, where a Map would compare its letters.
  const none = () => Object.create(null) as Record<string, T | undefined>;
  let [seen, count] = [none(), 0];
  return (text) => {
    if (text.length > LONGEST) return undefined;
    let parsed = seen[text];
    if (parsed !== undefined) return parsed;
    parsed = parse(text);
    if (parsed === undefined) return undefined;
    if (++count > MOST) [seen, count] = [none(), 1];
    return (seen[text] = parsed);
  };
}
