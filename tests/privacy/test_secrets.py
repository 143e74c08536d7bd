import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from eed_assist.chat import Turn
from eed_assist.privacy.secrets.certain import count_removed, scrub
from eed_assist.privacy.secrets.possible import mask_possible_secrets


def talk(script):
    roles = {"c": "customer", "a": "agent"}
    return tuple(Turn(roles[line[0]], line[2:]) for line in script.split(" | "))


# «slot:secret» marks what must go.
SECRETS = """
c «card:4111 1111 1111 1111» 12 27, cvv «code:123»
c I paid for my order with «card:4111 1111 1111 1111» | a ok
c order «card:4111-1111-1111-1111» was declined
c my card is «card:4111 1111 1111 1111» exp 04/29 security code «code:737» | a ok
c «card:5555555555554444» 04/29 «code:737»
c card#«card:378282246310005», or «card:4111 1111 1111 1111» «card:5555 5555 5555 4444»
c 卡号«card:４１１１１１１１１１１１１１１１»谢谢
c Hello | a What is your PIN? | c «code:4821» | a ok
a Thanks for the order id. Please confirm the PIN for your account. | c sure | c it's «code:4821»
a Your order number and PIN, please | c 556677 and «code:4821»
a And the 3 digits on the back? | c «code:737» | a «code:737», thanks. That is $737 for order 737.
a Wie lautet Ihre PIN? | c «code:4821»
c The PIN for my card is «code:482193».
c I changed my PIN from «code:1234» to «code:5678»
c «code:4821» is my PIN
c pin «code:4821» does not work
c I remember my PIN. It is either «code:7402» or «code:9503».
c Oh, I found the pin | c «code:206968»
c My PIN's «code:4821»
c pw - «password:Tr0ub4dor3»
c my password is «password:correcthorsebattery»
c CVV:«code:123»
c mi código de seguridad es «code:737»
c my password is «password:hunter2». | a «password:hunter2»?
c my password is «password:Tr0ub4dor3» and it fails
c my password for Office365 is «password:Tr0ub4dor3»
c my password to Office365 is «password:Tr0ub4dor3»
c I changed my password to «password:Summer2024!» yesterday
c I log in with password «password:s3cret99»
c The passphrase is "«password:correct horse battery staple»"
c Password: «password:sunshine»
a Your new password is «password:sunshine»
a Your password has been reset to «password:9ab1ikq7».
a Okay, here is your new password «password:3mihalbfbem»
a Here is your new password | a «password:s4g55ff67q»
a I made you a new login password. It is «password:nrjca69v8i»
a A new password: | a «password:9ab1ikq7»
a What is your password? | c «password:Tr0ub4dor»
a Can you tell me your current password? | c Sure, it's «password:Tr0ub4dor».
c 我的密码是«password:abc123»，帮我看看
c mein Passwort ist «password:Som3r!x»
c пароль: «password:Зима2024»
c мой пароль «password:Qwerty77»
a What is your password? | c «password:sunflower»
a Could you tell me your password, please? | c it's «password:marmalade».
a Your password, please | c «password:Tr0ub4dor»
c amex «card:3782 822463 10005» cid «code:7391»
c «card:4111 1111 1111 1111», code: «code:737» exp 04/29
c my PIN is «code:4 8 2 6»
a And the CVV? | c «code:7-3-7»
c my pin is «code:4821» btw
a Card number please? | c «card:4012 8888» | c «card:8888 1881»
c it is «card:4012» | c «card:8888 8888» | c «card:1881» 04/29 «code:737»
"""
NO_SECRETS = """
c 4111 1111 1111 1112
c my order number is 4111111111111111
a What is the tracking number? | c 4111111111111111
c Pay it to DE89 4111 1111 1111 1111 00
c dmesg says [4111111111.111111] hda2
c Invalid password: 0x80070005
a What is your password manager? | c 1Password
a Connect pin 1234 to the board
c USPS 9400 4111 1111 1111 1111
a To reset your password: Settings > Security > Reset.
a Your temporary password is valid for 24 hours.
a Your temporary password is case-sensitive.
a Your new password is ready.
a The wifi password is WPA2 protected.
a The password is Base64 encoded, and the other password is AES256.
a The password is 8-20 characters, and the PIN is 4 digits.
a Use your password to sign in to Office365
a Enter your password and sign in to Office365.
c I forgot my password to Office365
c Forgot password: Office365
a Which app asks for the password? | c Office365
c forgot password | a I sent a password link. | c thanks!!
a What is your password? | c thanks!!
a Type your password. | c done | a Now paste the output of: lsb_release2
c my password is wrong | a The password is expired.
c It says password: "incorrect"
c I forgot my password, my username is ovarga7
a A password must be 8-characters long. See /etc/passwd: root2
a To reset your password, what is your username? | c ovarga77
a My address is 12 MG Road, Bengaluru, PIN code 560001
c Bengaluru, PIN 560001
a What is your PIN code? | c 560001
a The default PIN is 0000.
a To reset your PIN, what year were you born? | c 1984
a Your PIN is on its way. Which branch do you use? | c 4821
a What is your PIN? | c No idea, but my order is 4821
c I get PIN error 1001 when shopping 2024 deals
c The pin is 1200 mm long, and my pin is 1500 mm
c I ordered the enamel pin 2024 edition
c I ordered the lapel pin 2024
c Is the pin 6061 aluminium?
c Solder pin 1 2 3 4 first
c security code 403 error appears on the login page
a Did the password work? | c Error403
a Did the password work? | c Windows11
a Password accepted? | c iPhone15
a Have you tried your password? | c Office365
a Does the PIN work? | c 4031
c my password is 2FA-protected
c My password is Office365-managed
c I changed my password to 1Password last week
a What is your password? | c forgotten | c unsure | c seriously?
a What is your password for? | c Netflix
a Please enter your password. | c Voila
c забыл пароль Office365
a Your orders? | c 40128888 | c 88881881
c my cid 7391
"""


def written(script, part):
    return talk(re.sub("«(\\w+):(.+?)»", part, script))


@pytest.mark.parametrize("script", SECRETS.strip().splitlines())
def test_secrets_are_destroyed(script):
    clean = scrub(written(script, r"\2"))
    assert clean == written(script, r"{\1}")
    assert scrub(clean) == clean
    assert count_removed(written(script, r"\2"), clean).total() == script.count("«")


@pytest.mark.parametrize("script", NO_SECRETS.strip().splitlines())
def test_what_has_another_reading_stays(script):
    assert scrub(talk(script)) == talk(script)


def test_what_is_doubtful_can_still_be_masked():
    doubtful = talk("a I reset the password, so try 9ab1ikq7")
    assert scrub(doubtful) == doubtful
    assert mask_possible_secrets(doubtful)[0].text.endswith("try {password}")


@settings(derandomize=True)
@given(
    st.text("0123456789", min_size=14, max_size=14),
    st.sampled_from(["", " ", "-", ".", "\xa0", " - "]),
    st.sampled_from(["use", "I paid for the order with", "on 12/27", "请用"]),
)
def test_every_valid_card_is_destroyed(digits, gap, before):
    number = f"4{digits}{luhn.calc_check_digit('4' + digits)}"
    card = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    assert scrub([Turn("customer", f"{before} {card}, ok")])[0].text == f"{before} {{card}}, ok"
