// Recently opened documents. They are kept in this browser's IndexedDB, and never on the server.

const DATABASE_NAME = "warraq";
const DATABASE_VERSION = 1;
const STORE_NAME = "documents";
const MAX_RECENT_DOCUMENTS = 12;

function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Runs one request on the store. Without IndexedDB it returns null, and the app works without the list. */
async function queryStore(createRequest) {
  try {
    const opening = indexedDB.open(DATABASE_NAME, DATABASE_VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE_NAME, { keyPath: "id" });
    const database = await awaitRequest(opening);
    const request = createRequest(database.transaction(STORE_NAME, "readwrite").objectStore(STORE_NAME));
    database.close();
    return await awaitRequest(request);
  } catch {
    return null;
  }
}

/** Returns `{id, file, settings, openedAt}` for each document, latest first. */
export async function listRecentDocuments() {
  const records = await queryStore((store) => store.getAll()) ?? [];
  return records.sort((first, second) => second.openedAt - first.openedAt);
}

export const removeRecentDocument = (id) => queryStore((store) => store.delete(id));

export async function saveRecentDocument(id, file, settings) {
  await queryStore((store) => store.put({ id, file, settings, openedAt: Date.now() }));
  for (const record of (await listRecentDocuments()).slice(MAX_RECENT_DOCUMENTS)) await removeRecentDocument(record.id);
}
