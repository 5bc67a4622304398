"""A coupon shop for the tests: django-admin shell --settings=settings -c 'import shop; shop.serve(PORT)'."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.management import call_command
from django.db import connection, models, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path


class Sale(models.Model):
    stock = models.IntegerField()

    class Meta:
        app_label = "shop"


class Order(models.Model):
    buyer = models.TextField()

    class Meta:
        app_label = "shop"


@login_required
def racy(request: HttpRequest) -> HttpResponse:
    buyer = request.user.username
    if Order.objects.filter(buyer=buyer).exists():
        return HttpResponse("you have one", status=409)
    if Order.objects.count() >= Sale.objects.get().stock:
        return HttpResponse("sold out", status=410)
    return JsonResponse({"order": Order.objects.create(buyer=buyer).pk})


@login_required
@transaction.atomic
def correct(request: HttpRequest) -> HttpResponse:
    Sale.objects.update(stock=models.F("stock"))  # SQLite has no FOR UPDATE, and a write takes its lock
    return racy(request)


def reset(request: HttpRequest) -> HttpResponse:
    Order.objects.all().delete()
    Sale.objects.update_or_create(pk=1, defaults={"stock": request.GET["stock"]})
    return HttpResponse()


def audit(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"holders": [order.buyer for order in Order.objects.all()]})


urlpatterns = [
    path("accounts/login/", LoginView.as_view()),
    path("racy", racy),
    path("correct", correct),
    path("reset", reset),
    path("audit", audit),
]


def serve(port: int) -> None:
    connection.cursor().execute("PRAGMA journal_mode=WAL")
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Sale)
        editor.create_model(Order)
    with transaction.atomic():
        for n in range(16):
            User.objects.create_user(f"buyer{n}", password=f"p&ss w+rd {n}")
    call_command("runserver", str(port), use_reloader=False)
