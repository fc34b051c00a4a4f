# Drives headless Chromium through WebDriver. Shared by the page's tests and its benchmark.

has_browser() {
    command -v chromium && command -v chromedriver && command -v curl
} > /dev/null

# browser_start DIRECTORY: which takes everything that the browser writes. browser_stop ends it.
browser_start() {
    local port='' i id
    for ((i = 0; i < 600 && ${#port} == 0; i++)); do
        # It takes a free IPv6 port, and gives up if the IPv4 port of that number is in use.
        if ((i == 0)) || grep -q 'IPv4 port not available' "$1/driver.log"; then
            : > "$1/driver.log"
            # Descriptor 3 is bats's, which would wait for whoever holds it.
            XDG_CONFIG_HOME=$1 XDG_CACHE_HOME=$1 chromedriver --port=0 >> "$1/driver.log" 2>&1 3>&- &
            export DRIVER_PID=$!
        fi
        sleep 0.05
        port=$(sed -n 's/.*started successfully on port \([0-9]*\).*/\1/p' "$1/driver.log")
    done
    [ -n "$port" ] || { cat "$1/driver.log" >&2 && return 1; }
    export DRIVER=http://127.0.0.1:$port
    id=$(BROWSER=$DRIVER webdriver session "$(browser_capabilities "$1/profile")" .sessionId) || return
    export BROWSER=$DRIVER/session/$id
}

browser_capabilities() {
    jq -n --arg binary "$(command -v chromium)" --arg profile "$1" --argjson user "$(id -u)" '
        {capabilities: {alwaysMatch: {"goog:loggingPrefs": {browser: "ALL"}, "goog:chromeOptions": {
            binary: $binary,
            args: (["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                    "--disable-background-networking", "--disable-component-update",
                    "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                    "--window-size=1200,900", "--user-data-dir=" + $profile]
                   + if $user == 0 then ["--no-sandbox"] else [] end)}}}}'
}

browser_stop() {
    [ -n "${DRIVER_PID-}" ] || return 0
    [[ ${BROWSER-} != "${DRIVER-}/session/"* ]] ||
        curl --silent --noproxy '*' --max-time 30 --request DELETE "$BROWSER" > /dev/null || true
    kill "$DRIVER_PID"
    unset DRIVER_PID
}

# webdriver PATH BODY [QUERY]: posts a command, and prints the answer's value or a jq query of it.
webdriver() {
    local answer
    answer=$(curl --silent --show-error --noproxy '*' --max-time 120 --data-binary "$2" "$BROWSER/$1") || return
    case $answer in
    '{"value":null}') ;;
    '{"value":{"error":'*) echo "$1: ${answer%%\"stacktrace\"*}" >&2 && return 1 ;;
    *)
        # Most answers are a plain number, truth value or string, and not worth the start of jq.
        if [[ $# -eq 2 && $answer =~ ^\{\"value\":(([0-9]+|true|false)|\"([^\\\"]*)\")\}$ ]]; then
            printf '%s\n' "${BASH_REMATCH[2]}${BASH_REMATCH[3]}"
        elif [ "${3-}" != empty ]; then
            jq -rc ".value | ${3:-.}" <<< "$answer"
        fi
        ;;
    esac
}

# json_quote TEXT: without starting jq, which is most of a command's time.
json_quote() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    printf '"%s"' "${text//$'\n'/\\n}"
}

# browser_open FILE[#FRAGMENT]: anew, as someone does who was sent the address.
browser_open() {
    webdriver url '{"url": "about:blank"}' && webdriver url "{\"url\": $(json_quote "file://$PWD/$1")}"
}

# screen_size WIDTH HEIGHT: a phone's, with touch, if it is narrow.
screen_size() {
    local is_phone=false
    (($1 > 500)) || is_phone=true
    devtools Emulation.setDeviceMetricsOverride "{\"width\": $1, \"height\": $2, \"deviceScaleFactor\": 1, \"mobile\": $is_phone}" &&
        devtools Emulation.setTouchEmulationEnabled "{\"enabled\": $is_phone}"
}

# evaluate EXPRESSION: prints its value. all(SELECTOR) is an array of elements, and one(SELECTOR) the first.
evaluate() {
    webdriver execute/sync "{\"args\": [], \"script\": $(json_quote "
        const all = selector => [...document.querySelectorAll(selector)], one = selector => all(selector)[0];
        return ($1);")}"
}

# devtools COMMAND PARAMETERS [QUERY]
devtools() {
    webdriver goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}" "${3:-empty}"
}

click() {
    local element
    element=$(webdriver element "{\"using\": \"css selector\", \"value\": $(json_quote "$1")}" '.[]') &&
        webdriver "element/$element/click" '{}'
}

# tap SELECTOR [PIXELS]: with a finger, that far to the right of the element's middle.
tap() {
    local point
    point=$(evaluate "(element => {
        element.scrollIntoView({block: 'center'});
        const box = element.getBoundingClientRect();
        return {x: box.x + box.width / 2 + ${2:-0}, y: box.y + box.height / 2};
    })(one('$1'))") || return
    devtools Input.dispatchTouchEvent "{\"type\": \"touchStart\", \"touchPoints\": [$point]}" &&
        devtools Input.dispatchTouchEvent '{"type": "touchEnd", "touchPoints": []}'
}

# press KEY...: each is one character, or the name of a key.
press() {
    local -A codes=([Backspace]=E003 [Tab]=E004 [Enter]=E007 [Left]=E012 [Up]=E013 [Right]=E014)
    local key value actions=
    for key in "$@"; do
        if [ "${#key}" -gt 1 ]; then value="\"\\u${codes[$key]}\""; else value=$(json_quote "$key"); fi
        actions+="${actions:+,}{\"type\": \"keyDown\", \"value\": $value}, {\"type\": \"keyUp\", \"value\": $value}"
    done
    webdriver actions "{\"actions\": [{\"type\": \"key\", \"id\": \"keys\", \"actions\": [$actions]}]}"
}

# What the console got since the last call.
console_messages() {
    webdriver se/log '{"type": "browser"}' '.[].message'
}
