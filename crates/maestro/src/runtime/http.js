// Maestro's `http`, on the tool of that name.

/** @typedef {{ method?: string, headers?: object, body?: unknown, multipartForm?: object }} Request */

/** @type {(method: string, url: string, request?: Request) => object} */
function send(method, url, request) {
  /** @type {Record<string, string>} */
  const headers = {};
  for (const [name, value] of Object.entries(request?.headers ?? {})) headers[name] = String(value);
  let body = typeof request?.body === "string" ? request.body : undefined;
  if (request?.multipartForm) {
    const boundary = characters(LETTERS, 32);
    headers["Content-Type"] = `multipart/form-data; boundary=${boundary}`;
    body = multipart(request.multipartForm, boundary);
  }
  const reply = tools.http({ method, url: String(url), headers, body, timeout_ms: 300_000 });
  const ok = reply.status >= 200 && reply.status < 300;
  return { ok, status: reply.status, body: bodyOf(reply), headers: reply.headers };
}

/**
 * Reading a body in which a secret is masked fails the step. Such a body has a getter, and gets a
 * stand-in that puts the read off, so that `JSON.parse` can still give its other parts.
 * @type {(reply: { body: string, json: unknown }) => string | object}
 */
function bodyOf(reply) {
  const read = () => reply.body;
  if (!Object.getOwnPropertyDescriptor(reply, "body")?.get) return read();
  const standIn = new Proxy({}, { get: read, ownKeys: () => [read()] });
  const parse = JSON.parse;
  JSON.parse = (/** @type {any} */ text, reviver) =>
    text === standIn && !reviver ? (reply.json ?? read()) : parse(text, reviver);
  return standIn;
}

/** @type {(form: object, boundary: string) => string} */
function multipart(form, boundary) {
  const parts = Object.entries(form).map(([name, value]) => {
    if (value?.filePath) throw new Error("a script cannot send a file with multipartForm");
    const escaped = name.replace(/["\r\n]/g, encodeURIComponent);
    return `--${boundary}\r\nContent-Disposition: form-data; name="${escaped}"\r\n\r\n${value}\r\n`;
  });
  return `${parts.join("")}--${boundary}--\r\n`;
}

/** @type {Record<string, (url: string, request?: Request) => object>} */
const http = {
  get: (url, request) => send("GET", url, request),
  post: (url, request) => send("POST", url, request),
  put: (url, request) => send("PUT", url, request),
  delete: (url, request) => send("DELETE", url, request),
  request: (url, request) => send(request?.method ?? "GET", url, request),
};
