"""Storage in S3 or MinIO. The endpoint and credentials are boto3's own: `AWS_ENDPOINT_URL` and the like."""

import base64
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

import botocore.session
import polars as pl
import tenacity
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.loaders import create_loader

from pitdb.errors import Unavailable
from pitdb.store.storage import BUCKET_SCHEME, checksum, require_replaceable

_CONFIG = Config(connect_timeout=10, retries={"mode": "standard"}, max_pool_connections=32)
_SERVICE_MODELS = create_loader()
"""Shared, since a worker opens the bucket for each step, and reading them takes longer than most steps do."""
_SPOOL_BYTES = 64 << 20
_ABSENT = ("NoSuchKey", "404")
LARGEST_PUT_BYTES = 4 << 30
PART_BYTES = 64 << 20
_WHILE_RACED = tenacity.Retrying(
    retry=tenacity.retry_if_exception(lambda error: _code_of(error) == "ConditionalRequestConflict"),
    stop=tenacity.stop_after_attempt(6),
    wait=tenacity.wait_random_exponential(0.1),
    reraise=True,
)


class BucketStorage:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._bucket, _, self._prefix = f"{self._url}/".removeprefix(BUCKET_SCHEME).partition("/")
        session = botocore.session.get_session()
        session.register_component("data_loader", _SERVICE_MODELS)
        self._client = session.create_client("s3", config=_CONFIG)

    def open(self, key: str) -> IO[bytes]:
        """A whole copy, so that a connection that breaks is never mistaken for a damaged file."""
        copy = _spool()
        with self._request(key) as at:
            shutil.copyfileobj(self._client.get_object(**at)["Body"], copy)
        copy.seek(0)
        return copy

    def read(self, key: str) -> bytes:
        with self._request(key) as at:
            return bytes(self._client.get_object(**at)["Body"].read())

    def exists(self, key: str) -> bool:
        try:
            with self._request(key) as at:
                self._client.head_object(**at)
        except FileNotFoundError:
            return False
        return True

    def sha256(self, key: str) -> str:
        # The server checked this sum on upload and guards the bytes since, which saves a download.
        with self._request(key) as at:
            kept = self._client.head_object(**at, ChecksumMode="ENABLED").get("ChecksumSHA256", "")
        if kept.endswith("="):
            return base64.b64decode(kept).hex()
        with self.open(key) as file:
            return checksum(file)

    def keys(self, folder: str) -> list[str]:
        with self._request(f"{folder}/") as at:
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=at["Bucket"], Prefix=at["Key"])
            return sorted(item["Key"].removeprefix(self._prefix) for page in pages for item in page.get("Contents", ()))

    def put(self, key: str, content: bytes) -> None:
        require_replaceable(key)
        self._upload(key, content)

    def put_once(self, key: str, content: bytes | IO[bytes]) -> bool:
        try:
            self._upload(key, content, IfNoneMatch="*")
        except FileExistsError:
            return False
        return True

    def expose(self, key: str, as_key: str) -> str:
        return key

    def delete(self, key: str) -> None:
        require_replaceable(key)
        with self._request(key) as at:
            self._client.delete_object(**at)

    def locate(self, key: str) -> str:
        return f"{self._url}/{key}"

    def scan(self, keys: Sequence[str]) -> pl.LazyFrame:
        endpoint = self._client.meta.endpoint_url
        options = {
            "aws_endpoint_url": endpoint,
            "aws_region": self._client.meta.region_name.replace("aws-global", "us-east-1"),
            "allow_http": str(endpoint.startswith("http://")).lower(),
        }
        return pl.scan_parquet(
            [self.locate(key) for key in keys], glob=False, hive_partitioning=False, storage_options=options
        )

    def _upload(self, key: str, content: bytes | IO[bytes], **condition: str) -> None:
        with _spool() as body:
            if isinstance(content, bytes):
                body.write(content)
            else:
                shutil.copyfileobj(content, body)
            send = self._send_in_parts if body.tell() > LARGEST_PUT_BYTES else self._send_whole
            with self._request(key) as at:
                _WHILE_RACED.copy()(send, body, at, condition)

    def _send_whole(self, body: IO[bytes], at: dict[str, str], condition: dict[str, str]) -> None:
        proof = base64.b64encode(bytes.fromhex(checksum(body))).decode()
        body.seek(0)
        self._client.put_object(**at, Body=body, ChecksumSHA256=proof, **condition)

    def _send_in_parts(self, body: IO[bytes], at: dict[str, str], condition: dict[str, str]) -> None:
        """boto3's own transfer cannot write on a condition."""
        upload = at | {"UploadId": self._client.create_multipart_upload(**at)["UploadId"]}
        body.seek(0)
        try:
            parts = []
            for number, piece in enumerate(iter(lambda: body.read(PART_BYTES), b""), start=1):
                sent = self._client.upload_part(**upload, PartNumber=number, Body=piece)
                parts.append({"PartNumber": number, "ETag": sent["ETag"]})
            self._client.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts}, **condition)
        except BaseException:
            with suppress(ClientError, BotoCoreError):
                self._client.abort_multipart_upload(**upload)
            raise

    @contextmanager
    def _request(self, key: str) -> Iterator[dict[str, str]]:
        """Gives the key's address, and turns the server's answers into the errors of a file system."""
        try:
            yield {"Bucket": self._bucket, "Key": self._prefix + key}
        except (ClientError, BotoCoreError) as error:
            if (code := _code_of(error)) in _ABSENT:
                raise FileNotFoundError(f"{self.locate(key)} does not exist") from None
            if code == "PreconditionFailed":
                raise FileExistsError(f"{self.locate(key)} exists") from None
            raise Unavailable(f"The bucket {self._url} cannot be used: {error}") from None


def _code_of(error: BaseException) -> str | None:
    return error.response["Error"].get("Code") if isinstance(error, ClientError) else None


def _spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(_SPOOL_BYTES)
