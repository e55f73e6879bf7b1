/** Keeps the passwords of URLs out of reports, which end up in CI logs and tickets. */

const MASK = '***';

const QUOTED = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/g;
const WORD = /[^\s"]+/g;

/** What stands before a password. A URL that is refused may lack its scheme. */
const USER = /:\/\/[^\s:/[]*:|^[\w.%\\-]+:(?!\/\/)/;
const QUOTED_URL = /^"\s*[a-z][\w+.-]*:\/\//i;

/** A password ends at the last `@`, whatever it holds unencoded. In a value that was cut short, that may be gone. */
function mask(url: string): string {
  const user = USER.exec(url);
  if (!user) return url;
  const start = user.index + user[0].length;
  const rest = url.slice(start);
  const isCut = url.includes('://') && /…"?$/.test(rest) && !/^\d{1,5}\//.test(rest);
  const end = rest.lastIndexOf(isCut ? '…' : '@');
  const isImageDigest = /^@sha\d+:/.test(rest.slice(end));
  return end <= 0 || isImageDigest ? url : `${url.slice(0, start)}${MASK}${rest.slice(end)}`;
}

/** For prose or JSON, which stays valid. Only a URL that is quoted by itself can have spaces or quotes in it. */
export const maskPasswords = (text: string): string =>
  text.replace(QUOTED, (quoted) => (QUOTED_URL.test(quoted) ? mask(quoted) : quoted)).replace(WORD, mask);

export const holdsPassword = (value: string): boolean => {
  const quoted = JSON.stringify(value);
  return maskPasswords(quoted) !== quoted;
};
