//! `string.h`.

use core::{cmp::Ordering, ffi::CStr};

use heapless::Vec;

pub fn memcpy(d: &mut [u8], s: &[u8]) {
    d.copy_from_slice(s)
}

pub fn memmove(d: &mut [u8], i: usize, j: usize, n: usize) {
    d.copy_within(i..i + n, j)
}

pub fn memset(d: &mut [u8], c: u8) {
    d.fill(c)
}

pub fn memcmp(s: &[u8], t: &[u8]) -> Ordering {
    s.cmp(t)
}

pub fn memchr(s: &[u8], c: u8) -> Option<usize> {
    s.iter().position(|&b| b == c)
}

pub fn strrchr(s: &[u8], c: u8) -> Option<usize> {
    s.iter().rposition(|&b| b == c)
}

pub fn strlen(s: &[u8]) -> Option<usize> {
    CStr::from_bytes_until_nul(s).ok().map(CStr::count_bytes)
}

pub fn strnlen(s: &[u8], n: usize) -> usize {
    s.iter().take(n).take_while(|&&b| b != 0).count()
}

pub fn strncmp(s: &[u8], t: &[u8], n: usize) -> Ordering {
    s.iter().take(n).cmp(t.iter().take(n))
}

pub fn strcpy(d: &mut [u8], s: &[u8]) {
    d[..s.len()].copy_from_slice(s)
}

pub fn strncpy(d: &mut [u8], s: &[u8]) {
    let n = s.len().min(d.len());
    d[..n].copy_from_slice(&s[..n]);
    d[n..].fill(0)
}

pub fn strcat(s: &[u8], t: &[u8]) -> Option<Vec<u8, 16>> {
    let mut v = Vec::from_slice(s).ok()?;
    v.extend_from_slice(t).ok()?;
    Some(v)
}

pub fn strncat(s: &[u8], t: &[u8], n: usize) -> Option<Vec<u8, 16>> {
    let mut v = Vec::from_slice(s).ok()?;
    v.extend_from_slice(t.get(..n).unwrap_or(t)).ok()?;
    Some(v)
}

pub fn strdup(s: &[u8]) -> Option<Vec<u8, 16>> {
    Vec::from_slice(s).ok()
}

pub fn strspn(s: &[u8], t: &[u8]) -> usize {
    s.iter().take_while(|b| t.contains(b)).count()
}

pub fn strcspn(s: &[u8], t: &[u8]) -> usize {
    s.iter().take_while(|b| !t.contains(b)).count()
}

pub fn strpbrk(s: &[u8], t: &[u8]) -> Option<usize> {
    s.iter().position(|b| t.contains(b))
}

pub fn strstr(s: &[u8], t: &[u8]) -> Option<usize> {
    (0..=s.len()).find(|&i| s[i..].starts_with(t))
}

pub fn strstr_text(text: &str, word: &str) -> Option<usize> {
    text.find(word)
}

pub fn strtok_r<'a>(s: &'a [u8], t: &[u8], n: usize) -> Option<&'a [u8]> {
    s.split(|b| t.contains(b)).filter(|w| !w.is_empty()).nth(n)
}

pub fn strsep<'a>(s: &'a [u8], t: &[u8], n: usize) -> Option<&'a [u8]> {
    s.split(|b| t.contains(b)).nth(n)
}

pub fn strlwr(d: &mut [u8]) {
    d.make_ascii_lowercase()
}

pub fn strupr(d: &mut [u8]) {
    d.make_ascii_uppercase()
}

pub fn strrev(d: &mut [u8]) {
    d.reverse()
}

pub fn strerror(n: usize) -> Option<&'static str> {
    ["ok", "too long", "not found"].get(n).copied()
}
