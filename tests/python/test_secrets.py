import io
import json
import pickle

import numpy
import pytest

from jupyterlab_slipway.runner.secrets.censor import Censor
from jupyterlab_slipway.runner.secrets.masks import find_masks
from jupyterlab_slipway.runner.secrets.telling import in_file, in_value
from jupyterlab_slipway.runner.store import BLOCK_BYTES, FolderStore
from jupyterlab_slipway.runner.values import bulk

TOKEN = "hf_Zq81xKw0PbT5rLmh"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEBUG", "1"),
        ("STAGE", "dev"),
        ("API_KEY", "none"),
        ("DB_PASSWORD", "postgres"),
        ("DB_NAME", "customers_production"),
        ("AWS_REGION", "ap-southeast-2"),
        ("DB_HOST", "db.team.svc.cluster.local"),
        ("MODEL", "bert-base-uncased"),
        ("MAX_TOKENS", "1000000"),
        ("TOKEN_PATH", "/var/run/secrets/token"),
        ("TOKENIZER_NAME", "roberta"),
        ("TOKENIZER", "distilbert"),
        ("PARTITION_KEY", "customer_id"),
        ("ORDERS_SORT_KEY", "timestamp"),
        ("label_key", "targetClass"),
        ("TENANT_ID", "3f2b8c1e-9d4a-4b7e-8a21-5c6d7e8f9a0b"),
        ("RUN_DATE", "2024-01-15T00:00:00"),
        ("ENDPOINT", "http://10.0.0.7:9000"),
        ("DATABASE_URL", "postgresql://reader@db/sales"),
    ],
)
def test_an_ordinary_value_is_left_alone(name, value):
    assert list(in_value(name, value)) == []


@pytest.mark.parametrize(
    ("name", "value", "part"),
    [
        ("HF_TOKEN", TOKEN + "\n", TOKEN),
        ("ANYTHING", TOKEN, TOKEN),
        ("DB_PASSWORD", "hunter2", "hunter2"),
        ("API_KEY", "opensesame", None),
        ("OPENAI_KEY", "sk-Zq81xKw0", None),
        ("ENCRYPTION_KEY", "correct-horse-battery", None),
        ("MASTER_KEY", "opensesame", None),
        ("VENDOR_KEY", "openSesame", None),
        ("API_PRIMARY_KEY", "opensesame", None),
        ("URL", "postgresql://me:p%40ssw0rd@db/sales", "p@ssw0rd"),
        ("URL", "postgresql://me:pw@db/sales", "postgresql://me:pw@db/sales"),
        ("INDEXES", "https://a/simple https://me:second-one@b/simple", "second-one"),
        ("ODBC", "Server=db;Uid=me;Pwd=opensesame;", "opensesame"),
        ("HOOK", "https://hooks.example/T0/aB3dE6gH9jK2mN5pQ8sT", None),
        ("AWS_SECRET_ACCESS_KEY", "/JalrXUtnFEMI7K7MDENGbPxRfiCY+EXAMPLEKEY", None),
    ],
)
def test_a_credential_is_found(name, value, part):
    assert (part or value) in in_value(name, value)


@pytest.mark.parametrize(
    ("name", "text", "parts"),
    [
        ("token", TOKEN + "\n", {TOKEN}),
        ("username", "administrator", set()),
        (".env", "STAGE=production\nexport A_KEY='two words'\nB_TOKEN=abcdefg # why", None),
        (".env", f"HF={TOKEN}", {TOKEN}),
        (".netrc", "machine a.example login me password opensesame", {"opensesame"}),
        (".pgpass", "db:5432:*:me:opensesame", {"opensesame"}),
        ("kaggle.json", '{"username":"somebody","key":"opensesame"}', {"opensesame"}),
        ("credentials", "[default]\naws_secret_access_key = opensesame\n", {"opensesame"}),
    ],
)
def test_the_credentials_in_a_file_are_found(name, text, parts):
    assert set(in_file(name, text)) == ({"two words", "abcdefg"} if parts is None else parts)


def test_a_private_key_is_masked_as_it_is_parsed_and_as_it_is_written(tmp_path):
    body = "MIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC"
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"
    text = json.dumps({"type": "service_account", "private_key": key}, indent=1)
    (tmp_path / "sa.json").write_text(text)
    masks = find_masks({}, {"sa.json": tmp_path / "sa.json"})
    assert "MIIE" not in masks.shown(key) + masks.shown(text)
    assert "service_account" in masks.shown(text)


@pytest.mark.parametrize("size", [1, 2, 7, 19, 100])
def test_a_value_that_is_split_across_reads_is_masked(size):
    heard = []
    censor = Censor(find_masks({"HF_TOKEN": TOKEN}, {}), heard.append)
    text = f"h hf_ {TOKEN}{TOKEN} and hf_Zq"
    for at in range(0, len(text), size):
        censor.hear({"type": "stream", "name": "stdout", "text": text[at : at + size]})
    censor.hear({"type": "error", "traceback": [f"KeyError: {TOKEN!r}"]})
    assert "".join(event["text"] for event in heard[:-1]) == "h hf_ ****** and hf_Zq"
    assert heard[-1]["traceback"] == ["KeyError: '***'"]


@pytest.mark.parametrize("before", [0, BLOCK_BYTES - 25, BLOCK_BYTES - 12, BLOCK_BYTES])
def test_a_blob_is_stored_masked_and_comes_back_whole(tmp_path, before):
    store = FolderStore(tmp_path)
    url = 'mysql://me:quo"ted-pw@db/x'
    store.masks = find_masks({"HF_TOKEN": TOKEN, "URL": url}, {})
    value = ["." * before + TOKEN, url, json.dumps(url), url.split(":")[2]]
    blob = store.upload_stream(io.BytesIO(pickle.dumps(value)))

    (stored,) = (path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert TOKEN.encode() not in stored
    assert b"ted-pw" not in stored
    assert len(pickle.loads(stored)) == len(value)
    back = io.BytesIO()
    store.copy_verified(blob, back)
    assert pickle.loads(back.getvalue()) == value


def test_a_large_array_is_stored_masked_and_comes_back_whole(tmp_path):
    store = FolderStore(tmp_path)
    store.masks = find_masks({"HF_TOKEN": TOKEN}, {})
    array = numpy.frombuffer(b"." * (BLOCK_BYTES - 3) + TOKEN.encode() * 2, "u1")
    blob = bulk.Outgoing(memoryview(array), array).put(store)

    (stored,) = (path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert TOKEN.encode() not in stored
    back = bytearray(len(array))
    bulk.Incoming(store, blob).fill(memoryview(back), back)
    assert back == array.tobytes()
