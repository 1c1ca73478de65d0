"""Made-up secrets in the places where people write them, and lines that only look like those.

The values come from a seed, so that nothing in this file looks like a real token.
"""

import base64
import random
import string
import uuid
from collections.abc import Iterator

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
URL_SAFE = ALNUM + "-_"
WORDS = ["amber", "falcon", "harbor", "lantern", "meadow", "otter", "pepper", "quartz", "river"]

PASSWORD_PLACES = {
    "Command lines": [
        "mysql -u root -p{} shop",
        "mysqldump -h db -uapp -p'{}' shop > dump.sql",
        "curl -u admin:{} https://example.com/api",
        "curl -sSu 'ci:{}' https://example.com",
        'curl https://example.com --user "ci:{}"',
        "http -a ann:{} example.com/orders",
        "wget --user=ann --password={} https://example.com/a.zip",
        "psql-tool --host db --password {} --port 5432",
        "sshpass -p {} ssh -p 2222 deploy@host",
        "docker login -u ci -p {} registry.example.com",
        "echo '{}' | docker login -u ci --password-stdin",
        "redis-cli -h cache -a {} ping",
        "sqlcmd -S db -U sa -P '{}'",
        "ldapsearch -x -D cn=admin -w {} -b dc=example",
        "smbclient //files/share -U ann%{}",
        "PGPASSWORD={} psql -h db",
        "docker run -e MYSQL_ROOT_PASSWORD={} mysql:8",
        "kubectl create secret generic db --from-literal=password={}",
        "keytool -list -keystore a.jks -storepass {}",
        "java -Dspring.datasource.password={} -jar app.jar",
        "openssl pkcs12 -in a.p12 -passin pass:{}",
        "htpasswd -b users ann {}",
    ],
    "Settings": [
        "export DB_PASS='{}'",
        "db:\n  user: app\n  password: {}\n",
        "password      = {}",
        'admin_password    = "{}"',
        '{{"user": "app", "password": "{}"}}',
        '"{{\\"password\\": \\"{}\\"}}"',
        "'password' => '{}',",
        "<password>{}</password>",
        '<add key="SmtpPassword" value="{}" />',
        "- name: DB_PASSWORD\n  value: {}",
        "Server=db;User Id=sa;Password={};Encrypt=true",
        "machine example.com login ann password {}",
        "requirepass {}",
        "ENV ADMIN_PASSWORD {}",
        "db.example.com:5432:shop:app:{}",
    ],
    "Code": [
        'password: str = "{}"',
        'dbPassword := "{}"',
        "define('DB_PASSWORD', '{}');",
        'source.setPassword("{}");',
        'requests.get(url, auth=("ann", "{}"))',
        'smtp.login("ann@example.com", "{}")',
        "const pass = process.env.DB_PASSWORD || '{}';",
        "CREATE USER app IDENTIFIED BY '{}';",
        "ALTER ROLE app WITH PASSWORD '{}';",
    ],
    "Addresses": [
        "postgres://app:{}@db.example.com:5432/shop",
        "redis://:{}@cache:6379/0",
        "jdbc:mysql://db/shop?user=app&password={}&ssl=true",
        "app:{}@tcp(db:3306)/shop",
    ],
    "Sentences": [
        "the password is {}, keep it to yourself",
        "the password for the staging box is {}",
        "I changed the admin password to `{}`",
        "log in with ann / {} and look at the cart",
        "数据库密码是{}，别写进代码",
    ],
}
KEY_PLACES = {
    "Command lines": [
        "deploy --token {} --prod",
        "tool sync --api-key={}",
        "aws configure set aws_secret_access_key {}",
        "curl -H 'Authorization: Token {}' https://example.com",
        'curl -H "X-Api-Key: {}" https://example.com',
        "curl -u {}: https://example.com/v1/charges",
    ],
    "Settings": [
        "SECRET_KEY_BASE={}",
        "MAPS_KEY={}",
        "client_secret: {}",
        "//registry.example.com/:_authToken={}",
        "Authorization: Bearer {}",
        "Cookie: theme=dark; sessionid={}",
    ],
    "Code": [
        'client = Client(api_key="{}")',
        'os.environ["SERVICE_TOKEN"] = "{}"',
        "headers: {{ Authorization: 'Bearer {}' }}",
    ],
    "Addresses": [
        "https://example.com/v1/items?access_token={}&page=2",
        "git clone https://oauth2:{}@example.com/a/b.git",
    ],
    "Sentences": ["here is my api key: {}", "use the token {} for now", "令牌：{}"],
}
TOKEN_PLACES = ["{}", "try again with {} please", "用{}试试", 'connect("{}")']

LOOK_ALIKES = [
    "pad_token=eos_token",
    "token=settings.API_TOKEN",
    "basic HTML5/CSS3/JavaScript",
    'id-token: "write"',
    "id-token: write",
    "Never log the password or the token.",
    "The token is refreshed hourly; secret: keep it in the vault.",
    "Read api_key = os.environ['KEY'] and use $TOKEN, as in TOKEN=$TOKEN.",
    "See https://example.com:8080/a@b and commit 8e6f0094088f2d45f88e3be6e752cbc9285c68ab.",
    "Use sk-learn-compatible estimators in AbstractSingletonProxyFactoryBean2Builder.",
    "Use basic authentication only for src/components/Checkout2/PaymentForm/index.",
    "Hash every password with argon2id, never SHA-256.",
    "The password is base64-encoded, and the token is a 256-bit value.",
    "Never pass --password on the command line.",
    "connect(user=user, password=password)",
    "login(password=new_password2, token=self.token)",
    "password = getpass.getpass('Password: ')",
    "def login(user: str, password: SecretStr) -> None:",
    "  password: string;",
    "  password: ${{ secrets.DB_PASSWORD }}",
    'fields = ["username", "password", "email"]',
    '"password": "Enter your password"',
    'API_KEY_HEADER = "X-Api-Key"',
    "PASSWORD_MIN_LENGTH=12",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "API_KEY=<your key>",
    "max_tokens=4096",
    'eos_token="</s>"',
    "secretName: payments-tls-2024",
    'fetch(url, { credentials: "same-origin" })',
    "Authorization: Bearer $TOKEN",
    "postgres://app:${DB_PASSWORD}@db/shop",
    "git clone git@example.com:team/shop.git",
    "docker pull example.com:5000/shop@sha256:" + "0123456789abcdef" * 4,
    "docker run -u 1000:1000 -p 8080:80 --name mysql mysql:8",
    "docker run --user www-data:www-data -w /app php:8",
    "mysql -u root -p shop_development",
    'mysql -u root -p"$MYSQL_PASSWORD" shop',
    'curl -u "$USER:$TOKEN" https://example.com',
    "mkdir -p build/Release2 && ssh -p 2222 deploy@host",
    "find . -path ./node_modules -prune -o -print",
    "git push -u origin feature/PAY-1234-refunds",
    "pytest -p no:cacheprovider -k test_login2",
    "openssl rand -hex 32 | gh secret set SESSION_SECRET",
    "npm_config_registry and hf_hub_download_timeout are settings",
    "the tests pass on Python3.12 but login fails on iOS17",
    r"Forbid password=\S{8,} in added lines",
]


def _drawn(chance: random.Random, alphabet: str, length: int) -> str:
    return "".join(chance.choices(alphabet, k=length))


def passwords(chance: random.Random) -> list[str]:
    """As people choose them, and as password managers do."""
    one, two, three = chance.sample(WORDS, 3)
    return [
        f"{one}{chance.randrange(10, 9999)}",
        f"{one.title()}{chance.randrange(1990, 2030)}{chance.choice('!#*')}",
        f"{one.title()}{chance.choice('@#-_/')}{two.title()}{chance.randrange(100)}",
        f"{two}{three}".replace("e", "3").replace("a", "4").replace("o", "0") + "7",
        f"{one}-{two}-{three}-{chance.randrange(100)}",
        _drawn(chance, ALNUM, 12),
        _drawn(chance, ALNUM, 20),
        _drawn(chance, ALNUM, 1) + _drawn(chance, ALNUM + "!@#%^*+/_-", 15),
    ]


def keys(chance: random.Random) -> list[str]:
    """Keys that say nothing of their issuer."""
    return [
        _drawn(chance, HEX, 32),
        _drawn(chance, HEX, 40),
        _drawn(chance, HEX, 128),
        _drawn(chance, ALNUM, 24),
        _drawn(chance, string.ascii_lowercase + string.digits, 32),
        _drawn(chance, ALNUM, 1) + _drawn(chance, URL_SAFE, 42),
        base64.b64encode(chance.randbytes(32)).decode(),
        str(uuid.UUID(int=chance.getrandbits(128), version=4)),
    ]


def tokens(chance: random.Random) -> list[str]:
    """Tokens in the forms that well-known issuers give them."""
    forms = [
        ("ghp_", ALNUM, 36),
        ("github_pat_", ALNUM + "_", 82),
        ("glpat-", URL_SAFE, 20),
        ("sk-ant-api03-", URL_SAFE, 95),
        ("sk-proj-", URL_SAFE, 120),
        ("sk-", HEX, 32),
        ("sk_live_", ALNUM, 24),
        ("AKIA", string.ascii_uppercase + "234567", 16),
        ("AIza", URL_SAFE, 35),
        ("ya29.", URL_SAFE, 100),
        (f"xoxb-{_drawn(chance, string.digits, 12)}-", ALNUM, 24),
        ("npm_", ALNUM, 36),
        ("hf_", string.ascii_letters, 34),
        ("shpat_", HEX, 32),
        ("dop_v1_", HEX, 64),
        ("hvs.", URL_SAFE, 90),
        ("SK", HEX, 32),
        (f"SG.{_drawn(chance, URL_SAFE, 22)}.", URL_SAFE, 43),
        (f"{_drawn(chance, string.digits, 10)}:", URL_SAFE, 35),
        (f"eyJ{_drawn(chance, ALNUM, 33)}.eyJ{_drawn(chance, ALNUM, 60)}.", URL_SAFE, 43),
    ]
    return [prefix + _drawn(chance, alphabet, length) for prefix, alphabet, length in forms]


def corpus(seed: int, rounds: int) -> Iterator[dict[str, str]]:
    """Each place gets each form of value, once a round."""
    chance = random.Random(seed)
    kinds = [
        (PASSWORD_PLACES, passwords),
        (KEY_PLACES, keys),
        ({"Issuers' tokens, unnamed": TOKEN_PLACES}, tokens),
    ]
    for places, values in kinds * rounds:
        for group, forms in places.items():
            for form in forms:
                for secret in values(chance):
                    yield {"group": group, "text": form.format(secret), "secret": secret}
