from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render, resolve_url

from frontend.forms.base import posted


class ConfirmationForm(forms.Form):
    labels = forms.IntegerField(widget=forms.HiddenInput)


def confirm_deletion(
    request: HttpRequest, *, what: str, labels: int, delete: Callable[[int], None], then: str
) -> HttpResponse:
    """Ask first, saying how many labels would go. `delete` gets the number that the person was shown."""
    form = ConfirmationForm(initial={"labels": labels}, **posted(request))
    if form.is_valid():
        delete(form.cleaned_data["labels"])
        messages.success(request, f"Deleted {what}.")
        return redirect(then)
    context = {"form": form, "what": what, "labels": labels, "back": resolve_url(then)}
    return render(request, "frontend/confirm_deletion.html", context)
