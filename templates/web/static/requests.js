// Requests that give up, so that no page waits for ever.

// Resolves to the response and its whole text. Rejects if there is no connection, or no reply in time.
export async function post(address, { seconds, ...options }) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), seconds * 1000);
  try {
    const response = await fetch(address, { method: "POST", signal: stop.signal, ...options });
    return { response, text: await response.text() };
  } finally {
    clearTimeout(timer);
  }
}
