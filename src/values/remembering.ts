/** No address, CIDR or duration is longer. */
const LONGEST = 64;

/** Rules keep these values as text and ask about the same few again and again. */
export function remembering<T>(parse: (text: string) => T | undefined): (text: string) => T | undefined {
  const seen = new Map<string, T>();
  return (text) => {
    let parsed = seen.get(text);
    if (parsed !== undefined || text.length > LONGEST) return parsed;
    parsed = parse(text);
    if (seen.size >= 4096) seen.clear();
    if (parsed !== undefined) seen.set(text, parsed);
    return parsed;
  };
}
