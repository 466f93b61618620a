// The files that go with a sheet's answers: see attachments.html.
const LONGEST_SIDE = 2400; // as the server keeps a photo
const LARGE = 1_000_000;
const shrunk = new WeakMap(); // so that a retry sends the very same bytes

export const hasFiles = (field) =>
  [...field.closest(".group").querySelectorAll(".attach")]
    .filter((box) => box.dataset.for === field.dataset.part)
    .some((box) => box.querySelector(":checked") || box.querySelector("[type=file]")?.files.length);

// A phone's photo is made smaller first, so that several fit in one hand-in on a slow connection.
async function smaller(file) {
  if (file.type !== "image/jpeg" || file.size < LARGE) return file;
  try {
    const picture = await createImageBitmap(file);
    const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
    const canvas = new OffscreenCanvas(Math.round(picture.width * scale), Math.round(picture.height * scale));
    const pen = canvas.getContext("2d");
    pen.imageSmoothingQuality = "high";
    pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    const made = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
    return made.size < file.size ? made : file;
  } catch {
    return file; // the server says what is wrong with it
  }
}

// The form's fields with its files, or null if none is chosen. Throws a RangeError if they are too large to send.
export async function withFiles(form) {
  const inputs = [...form.querySelectorAll(".attach [type=file]")];
  if (!inputs.some((input) => input.files.length)) return null;
  const body = new FormData(form);
  let bytes = 0;
  for (const input of inputs) {
    body.delete(input.name);
    for (const file of input.files) {
      if (!shrunk.has(file)) shrunk.set(file, await smaller(file));
      body.append(input.name, shrunk.get(file), file.name);
      bytes += shrunk.get(file).size;
    }
  }
  const { megabytes } = inputs[0].closest(".attach").dataset;
  if (bytes > megabytes * 1e6) {
    throw new RangeError(`Not handed in: your files come to ${(bytes / 1e6).toFixed(1)} MB, and the limit is ${megabytes} MB. Choose fewer or smaller ones.`);
  }
  return body;
}

// Not every browser has a way to take a chosen file back.
for (const input of document.querySelectorAll(".attach [type=file]")) {
  const clear = Object.assign(document.createElement("button"), { type: "button", className: "link", textContent: "Clear" });
  const show = () => (clear.hidden = !input.files.length);
  clear.addEventListener("click", () => {
    input.value = "";
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.focus();
  });
  input.addEventListener("input", show);
  input.after(clear);
  show();
}
