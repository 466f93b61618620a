// The steps of an LTI exchange that only a browser can take. Each page has one of the elements named below.
const PATIENCE = 2500;

// Asks the platform's own storage. Gives its answer, or null if it has none or does not answer.
function ask({ storage, origin }, subject, fields) {
  return new Promise((resolve) => {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    addEventListener("message", ({ origin: from, data }) => {
      if (from === origin && String(data?.message_id).startsWith(id) && !data.error) resolve(data);
    });
    setTimeout(resolve, PATIENCE, null);
    try {
      const platform = parent === window ? opener : parent;
      const frame = storage === "_parent" ? platform : platform.frames[storage];
      // Some platforms know only the draft's longer names.
      for (const prefix of ["lti.", "org.imsglobal.lti."]) {
        frame.postMessage({ subject: prefix + subject, message_id: `${id}-${prefix}`, ...fields }, origin);
      }
    } catch {
      resolve(null);
    }
  });
}

function keptInCookie({ name, proof, seconds }) {
  try {
    document.cookie = `${name}=${proof}; Max-Age=${seconds}; Path=/lti; Secure; SameSite=None; Partitioned`;
    return document.cookie.includes(proof);
  } catch {
    return false;
  }
}

const steps = {
  async "lti-login"(offer) {
    const login = offer.dataset;
    const isStored = login.storage && (await ask(login, "put_data", { key: login.name, value: login.proof }));
    if (isStored || keptInCookie(login)) location.replace(login.onward);
    else offer.hidden = false;
  },
  async "lti-proof"(form) {
    form.elements.proof.value = (await ask(form.dataset, "get_data", { key: form.dataset.name }))?.value ?? "";
    form.submit();
  },
  "lti-return": (form) => form.submit(),
  "lti-close"(button) {
    const close = () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
    button.addEventListener("click", close);
    close();
  },
};

for (const [id, step] of Object.entries(steps)) {
  const element = document.getElementById(id);
  if (element) step(element);
}
