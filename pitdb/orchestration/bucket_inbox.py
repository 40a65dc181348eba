"""The inbox of a home in a bucket: the prefix `inbox/`, which anyone on the team can upload to."""

import tempfile
from pathlib import Path

from dagster_aws.s3 import S3Resource
from dagster_aws.s3.sensor import get_objects

from pitdb.ingest.importing import Imported
from pitdb.ingest.inbox import INBOX, REASON_SUFFIX, Parse, batch_name, filed_as, import_dropped, settled
from pitdb.store.home import Home
from pitdb.store.storage import BUCKET_SCHEME


class BucketInbox:
    def __init__(self, home: Home) -> None:
        self._home, self._client = home, S3Resource().get_client()
        self._bucket, _, self._root = home.storage.locate("").removeprefix(BUCKET_SCHEME).partition("/")
        self._prefix = f"{self._root}{INBOX}/"

    def waiting(self) -> dict[Path, float]:
        """The settled objects, by their names below the prefix, with the time of each upload."""
        found = get_objects(self._bucket, self._prefix, client=self._client)
        times = {item["Key"].removeprefix(self._prefix): item["LastModified"].timestamp() for item in found}
        uploaded_at = {Path(name): moment for name, moment in times.items() if _is_plain_file(name)}
        return {name: uploaded_at[name] for name in settled(uploaded_at)}

    def import_waiting(self, parse: Parse) -> Imported:
        """What became of the objects, which are now under `inbox-done/` or `inbox-refused/`."""
        with self._home.build_lock(), tempfile.TemporaryDirectory(prefix="pitdb-") as folder:
            copies, batch = {name: Path(folder, name) for name in self.waiting()}, batch_name()
            for name, copy in copies.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                self._client.download_file(self._bucket, self._prefix + name.as_posix(), str(copy))
            imported, reasons = import_dropped(self._home, Path(folder), list(copies.values()), parse)
            for name, copy in copies.items():
                target = filed_as(name, batch, is_refused=copy in reasons)
                if copy in reasons:
                    self._home.storage.put(target + REASON_SUFFIX, reasons[copy].encode())
                self._client.upload_file(str(copy), self._bucket, self._root + target)
                self._client.delete_object(Bucket=self._bucket, Key=self._prefix + name.as_posix())
        return imported


def _is_plain_file(name: str) -> bool:
    """False for a folder's marker, a hidden file, and a name that would lead out of the folder it is copied to."""
    return all(part and not part.startswith(".") for part in name.split("/"))
